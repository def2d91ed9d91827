{{- with .Values.ingress }}
{{- if .enabled }}
{{- if not .hosts }}{{ fail "ingress needs hosts: the gateway answers only under names that it is told." }}{{ end }}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "skillbus.metadata" (list $ "gateway") | nindent 2 }}
  {{- with .annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  {{- with .className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- with .tls }}
  tls:
    {{- toYaml . | nindent 4 }}
  {{- end }}
  rules:
    {{- range .hosts }}
    - host: {{ quote . }}
      http:
        paths:
          {{- range $.Values.ingress.paths }}
          - path: {{ quote . }}
            {{- /* Some controllers refuse a dot in any other type of path. */}}
            pathType: {{ contains "." . | ternary "ImplementationSpecific" "Prefix" }}
            backend:
              service:
                name: {{ include "skillbus.nameOf" (list $ "gateway") }}
                port: { name: http }
          {{- end }}
    {{- end }}
{{- end }}
{{- end }}
