{{- $env := dict "SKILLBUS_WRITE_PARTITIONS" .Values.partitions.writes }}
{{- $_ := set $env "SKILLBUS_REPEAT_WINDOW_MS" (mul .Values.repeatWindowMinutes 60000) }}
{{- $_ := set $env "SKILLBUS_MAX_QUEUED_JOBS" (int .Values.jobs.maxQueued) }}
{{- $_ := set $env "SKILLBUS_JOB_NOTICES" .Values.jobs.notices }}
{{- with include "skillbus.publicUrl" . }}{{ $_ := set $env "SKILLBUS_PUBLIC_URL" . }}{{ end }}
{{- $_ := set $env "SKILLBUS_MAX_ATTACHMENT_BYTES" (mul .Values.attachments.maxMiB 1048576) }}
{{- $_ := set $env "SKILLBUS_ATTACHMENT_QUOTA_BYTES" (mul .Values.attachments.quotaMiB 1048576) }}
{{- $_ := set $env "SKILLBUS_ATTACHMENT_TTL_MS" (mul .Values.attachments.ttlHours 3600000) }}
{{- $files := dict }}
{{- include "skillbus.addMeshKey" (list . $env $files) }}
{{- $reaching := list }}
{{- $volumes := dict }}
{{- $account := dict }}

{{- with .Values.attachments.s3 }}
{{- if .url }}
{{- $reaching = append $reaching . }}
{{- $_ := set $env "SKILLBUS_ATTACHMENT_STORE" .url }}
{{- include "skillbus.s3" (dict
  "root" $ "service" "router" "s3" . "setting" "attachments.s3" "env" $env "files" $files "volumes" $volumes "account" $account) }}
{{- end }}
{{- end }}

{{- with .Values.embeddings }}
{{- if .url }}
{{- $reaching = append $reaching . }}
{{- $_ := set $env "SKILLBUS_EMBEDDINGS_URL" .url }}
{{- $_ := set $env "SKILLBUS_EMBEDDINGS_MODEL" .model }}
{{- with .existingSecret }}{{ $_ := set $files "EMBEDDINGS_KEY" (list . "key") }}{{ end }}
{{- end }}
{{- end }}

{{- with .Values.connections }}
{{- if .enabled }}
{{- if not $env.SKILLBUS_PUBLIC_URL }}{{ fail "connections needs a publicUrl." }}{{ end }}
{{- $reaching = append $reaching . }}
{{- $_ := set $env "SKILLBUS_CONNECTION_TIMEOUT_MS" (mul .timeoutSeconds 1000) }}
{{- end }}
{{- end }}

{{- /* Each feature that reaches out adds its own rules, or the default ones. */}}
{{- $egress := list }}
{{- range $reaching }}
{{- $egress = concat $egress (kindIs "slice" .egress | ternary .egress $.Values.networkPolicy.defaultEgress) | uniq }}
{{- end }}

{{- include "skillbus.service" (dict
  "root" . "service" "router" "values" (list .Values.router $account (dict "egress" $egress)) "env" $env "files" $files "volumes" $volumes
  "reachesOut" (not (empty $egress))) }}
