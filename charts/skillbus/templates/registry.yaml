{{- $files := dict "ADMIN_KEY" (list (include "skillbus.credentialsSecret" .) "admin-key") }}
{{- $env := dict "SKILLBUS_AUDIT_STREAM_BYTES" (mul .Values.audit.streamGiB 1073741824) }}
{{- include "skillbus.service" (dict "root" . "service" "registry" "values" (list .Values.registry) "env" $env "files" $files) }}
