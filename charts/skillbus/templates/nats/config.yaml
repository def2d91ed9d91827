{{- if .Values.nats.enabled }}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "skillbus.metadata" (list . "nats") | nindent 2 }}
data:
  nats.conf: |
    {{- include "skillbus.nats.config" . | nindent 4 }}
{{- end }}
