{{- $audit := .Values.audit }}
{{- $isSqlite := empty $audit.postgres.existingSecret }}
{{- $env := dict }}
{{- $files := dict }}
{{- $volumes := dict }}
{{- $account := dict }}
{{- $values := list $audit $account }}

{{- if $isSqlite }}
{{- if or (gt (int $audit.replicas) 1) ($audit.autoscaling).enabled }}
{{- fail "Several audit replicas need PostgreSQL. Set audit.postgres.existingSecret, or keep one replica." }}
{{- end }}
{{- $values = append $values (dict "replicas" (int $audit.replicas) "autoscaling" (dict "enabled" false)) }}
{{- $claim := $audit.persistence.existingClaim | default (include "skillbus.nameOf" (list . "audit")) }}
{{- $_ := set $volumes "data" (dict "path" "/var/lib/skillbus" "source" (dict "persistentVolumeClaim" (dict "claimName" $claim))) }}
{{- $_ := set $env "SKILLBUS_AUDIT_DATABASE" "/var/lib/skillbus/audit.db" }}
{{- else }}
{{- $_ := set $files "AUDIT_DATABASE" (list $audit.postgres.existingSecret $audit.postgres.key) }}
{{- end }}

{{- with $audit.archive }}
{{- if .enabled }}
{{- $_ := set $env "SKILLBUS_AUDIT_ARCHIVE" (required "audit.archive needs a url." .url) }}
{{- $_ := set $env "SKILLBUS_AUDIT_RETENTION_DAYS" .retentionDays }}
{{- include "skillbus.s3" (dict
  "root" $ "service" "audit" "s3" . "setting" "audit.archive" "env" $env "files" $files "volumes" $volumes "account" $account) }}
{{- end }}
{{- end }}

{{- with $audit.webhook }}
{{- if .enabled }}
{{- $secret := required "audit.webhook needs an existingSecret." .existingSecret }}
{{- $_ := set $env "SKILLBUS_WEBHOOK_FORMAT" .format }}
{{- $_ := set $files "WEBHOOK_URL" (list $secret "url") }}
{{- if or .signed (eq .format "json") }}{{ $_ := set $files "WEBHOOK_SECRET" (list $secret "secret") }}{{ end }}
{{- end }}
{{- end }}

{{- include "skillbus.service" (dict
  "root" . "service" "audit" "values" $values "env" $env "files" $files "volumes" $volumes
  "isSingle" $isSqlite "reachesOut" true) }}

{{- if and $isSqlite (not $audit.persistence.existingClaim) }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  {{- include "skillbus.metadata" (list . "audit") | nindent 2 }}
  annotations:
    helm.sh/resource-policy: keep
spec:
  {{- include "skillbus.claim" $audit.persistence | nindent 2 }}
{{- end }}
