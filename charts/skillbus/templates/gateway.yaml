{{- $id := list . "gateway" }}
{{- $name := include "skillbus.nameOf" $id }}
{{- $inNamespace := print $name "." (include "skillbus.namespace" .) }}
{{- $hosts := list $name $inNamespace (print $inNamespace ".svc") (print $inNamespace ".svc." .Values.clusterDomain) }}
{{- if .Values.ingress.enabled }}{{ $hosts = concat $hosts .Values.ingress.hosts }}{{ end }}
{{- with include "skillbus.publicUrl" . }}{{ $hosts = append $hosts (urlParse .).hostname }}{{ end }}
{{- $env := dict "SKILLBUS_GATEWAY_HOSTS" (concat $hosts .Values.gateway.hosts | uniq | join ",") }}
{{- $_ := set $env "SKILLBUS_HTTP_RECEIVE_TIMEOUT_MS" (mul .Values.gateway.receiveTimeoutSeconds 1000) }}
{{- $_ := set $env "SKILLBUS_KEYLESS_PER_MINUTE" (int .Values.gateway.keylessPerMinute) }}
{{- $private := list "10.0.0.0/8" "172.16.0.0/12" "192.168.0.0/16" "100.64.0.0/10" "fc00::/7" }}
{{- with .Values.gateway.trustedProxies | default (.Values.ingress.enabled | ternary $private list) }}
{{- $_ := set $env "SKILLBUS_TRUSTED_PROXIES" (join "," .) }}
{{- end }}
{{- $files := dict }}
{{- with .Values.gateway.tls.existingSecret }}
{{- $files = dict "TLS_CERT" (list . "tls.crt") "TLS_KEY" (list . "tls.key") }}
{{- end }}
{{- include "skillbus.service" (dict "root" . "service" "gateway" "values" (list .Values.gateway) "env" $env "files" $files "metricsPort" 9090) }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "skillbus.metadata" $id | nindent 2 }}
  {{- with .Values.gateway.service.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  type: {{ .Values.gateway.service.type }}
  selector:
    {{- include "skillbus.selector" $id | nindent 4 }}
  ports:
    - { name: http, port: {{ .Values.gateway.service.port }}, targetPort: http }
