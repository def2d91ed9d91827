{{- if .Values.nats.enabled }}
# For agents that speak NATS.
apiVersion: v1
kind: Service
metadata:
  {{- include "skillbus.metadata" (list . "nats") | nindent 2 }}
spec:
  selector:
    {{- include "skillbus.selector" (list . "nats") | nindent 4 }}
  ports:
    - { name: nats, port: 4222, targetPort: nats, appProtocol: tcp }
---
apiVersion: v1
kind: Service
metadata:
  {{- include "skillbus.metadata" (list . "nats-pods") | nindent 2 }}
spec:
  clusterIP: None
  # No broker is ready before it has found the others.
  publishNotReadyAddresses: true
  selector:
    {{- include "skillbus.selector" (list . "nats") | nindent 4 }}
  ports:
    - { name: nats, port: 4222, targetPort: nats, appProtocol: tcp }
    - { name: cluster, port: 6222, targetPort: cluster, appProtocol: tcp }
{{- end }}
