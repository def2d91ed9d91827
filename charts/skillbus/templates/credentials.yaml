{{- if not .Values.credentials.existingSecret }}
apiVersion: v1
kind: Secret
metadata:
  {{- include "skillbus.metadata" (list . "credentials") | nindent 2 }}
  annotations:
    # Like the volumes, so that a second install finds its data and its admin key again.
    helm.sh/resource-policy: keep
type: Opaque
data:
  {{- include "skillbus.generatedCredentials" . | fromJson | toYaml | nindent 2 }}
{{- end }}
