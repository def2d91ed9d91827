{{- $env := dict "SKILLBUS_WRITE_PARTITIONS" .Values.partitions.writes }}
{{- $_ := set $env "SKILLBUS_REPEAT_WINDOW_MS" (mul .Values.repeatWindowMinutes 60000) }}
{{- $_ := set $env "SKILLBUS_MAX_QUEUED_JOBS" (int .Values.jobs.maxQueued) }}
{{- $_ := set $env "SKILLBUS_JOB_NOTICES" .Values.jobs.notices }}
{{- with include "skillbus.publicUrl" . }}{{ $_ := set $env "SKILLBUS_PUBLIC_URL" . }}{{ end }}
{{- $files := dict }}

{{- with .Values.embeddings }}
{{- if .url }}
{{- $_ := set $env "SKILLBUS_EMBEDDINGS_URL" .url }}
{{- $_ := set $env "SKILLBUS_EMBEDDINGS_MODEL" .model }}
{{- with .existingSecret }}{{ $_ := set $files "EMBEDDINGS_KEY" (list . "key") }}{{ end }}
{{- end }}
{{- end }}

{{- include "skillbus.service" (dict
  "root" . "service" "router" "values" (list .Values.router (pick .Values.embeddings "egress")) "env" $env "files" $files
  "reachesOut" (not (empty .Values.embeddings.url))) }}
