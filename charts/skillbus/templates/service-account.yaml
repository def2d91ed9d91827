{{- if .Values.serviceAccount.create }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ include "skillbus.serviceAccount" . | quote }}
  namespace: {{ include "skillbus.namespace" . | quote }}
  labels:
    {{- include "skillbus.labels" (list . "service-account") | nindent 4 }}
  {{- with .Values.serviceAccount.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
automountServiceAccountToken: false
{{- end }}
