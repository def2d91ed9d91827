{{- if and .Values.nats.enabled .Values.networkPolicy.enabled }}
{{- $id := list . "nats" }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "skillbus.metadata" $id | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "skillbus.selector" $id | nindent 6 }}
  policyTypes: [Ingress, Egress]
  ingress:
    - ports: [{ port: 4222 }]
      from:
        - podSelector:
            matchLabels:
              {{- include "skillbus.releaseSelector" . | nindent 14 }}
        {{- with .Values.networkPolicy.natsFrom }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    - ports: [{ port: 6222 }]
      from: [{{ include "skillbus.peer" $id }}]
  egress:
    {{- include "skillbus.dnsEgress" . | nindent 4 }}
    - ports: [{ port: 6222 }]
      to: [{{ include "skillbus.peer" $id }}]
{{- end }}
