{{- $commands := dict "doctor" (list "doctor") }}
{{- with .Values.test.skill }}
{{- $_ := set $commands "call" (list "invoke" . (toJson $.Values.test.input | replace "$" "$$")) }}
{{- end }}
{{- range $name, $args := $commands }}
---
apiVersion: v1
kind: Pod
metadata:
  name: {{ include "skillbus.nameOf" (list $ (print "test-" $name)) }}
  namespace: {{ include "skillbus.namespace" $ | quote }}
  labels:
    {{- include "skillbus.labels" (list $ "test") | nindent 4 }}
  annotations:
    helm.sh/hook: test
    helm.sh/hook-delete-policy: before-hook-creation
spec:
  {{- include "skillbus.podSettings" (list $ "test" (pick $.Values.defaults "nodeSelector" "tolerations")) | nindent 2 }}
  restartPolicy: Never
  {{- with $.Values.gateway.tls.existingSecret }}
  volumes:
    - name: tls
      secret: { secretName: {{ quote . }}, items: [{ key: tls.crt, path: tls.crt }] }
  {{- end }}
  containers:
    - name: {{ $name }}
      {{- include "skillbus.image" (list $ $.Values.image) | nindent 6 }}
      args: {{ toJson $args }}
      env:
        - name: SKILLBUS_URL
          value: {{ include "skillbus.gatewayUrl" $ }}
        - name: SKILLBUS_KEY
          valueFrom:
            secretKeyRef: { name: {{ include "skillbus.credentialsSecret" $ | quote }}, key: admin-key }
        {{- if $.Values.gateway.tls.existingSecret }}
        - { name: NODE_EXTRA_CA_CERTS, value: /run/tls/tls.crt }
      volumeMounts: [{ name: tls, mountPath: /run/tls, readOnly: true }]
        {{- end }}
      resources:
        {{- toYaml $.Values.defaults.resources | nindent 8 }}
      securityContext:
        {{- toYaml $.Values.securityContext | nindent 8 }}
{{- end }}
