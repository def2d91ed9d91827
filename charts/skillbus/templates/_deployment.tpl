{{/* Takes what "skillbus.service" has worked out. */}}
{{- define "skillbus.deployment" -}}
{{- $root := .root }}
{{- $settings := .settings }}
{{- $isGateway := eq .service "gateway" }}
{{- $probePort := $isGateway | ternary "http" "metrics" }}
{{- $probeScheme := hasKey .files "TLS_CERT" | ternary "HTTPS" "HTTP" }}
{{- $secretKeys := list }}
{{- range .files }}{{ $secretKeys = append $secretKeys (last .) }}{{ end }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "skillbus.metadata" .id | nindent 2 }}
spec:
  {{- if not $settings.autoscaling.enabled }}
  replicas: {{ $settings.replicas }}
  {{- end }}
  strategy:
    {{- if .isSingle }}
    type: Recreate
    {{- else }}
    {{- /* An executor with a bad release never becomes ready, and so replaces no pod that works. */}}
    type: RollingUpdate
    rollingUpdate: { maxUnavailable: 0, maxSurge: 25% }
    {{- end }}
  selector:
    matchLabels:
      {{- include "skillbus.selector" .id | nindent 6 }}
  template:
    metadata:
      labels:
        {{- merge (include "skillbus.selector" .id | fromYaml) ($settings.podLabels | default dict) | toYaml | nindent 8 }}
      annotations:
        checksum/credentials: {{ include "skillbus.credentialsChecksum" (list $root $secretKeys) | quote }}
        {{- with $settings.podAnnotations }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    spec:
      {{- include "skillbus.podSettings" (append .id $settings) | nindent 6 }}
      terminationGracePeriodSeconds: {{ add .shutdownSeconds 15 }}
      containers:
        - name: {{ .service }}
          {{- toYaml .image | nindent 10 }}
          args: [serve, {{ .service }}]
          env:
            {{- include "skillbus.env" .env | trim | nindent 12 }}
          ports:
            {{- if $isGateway }}
            - { name: http, containerPort: 8080 }
            {{- end }}
            - { name: metrics, containerPort: {{ .metricsPort }} }
          {{- /* It listens once it has reached the broker, which may itself be starting. */}}
          startupProbe:
            httpGet: { path: /healthz, port: {{ $probePort }}, scheme: {{ $probeScheme }} }
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 300
          readinessProbe:
            httpGet: { path: /readyz, port: {{ $probePort }}, scheme: {{ $probeScheme }} }
            periodSeconds: 5
            timeoutSeconds: 3
          livenessProbe:
            httpGet: { path: /healthz, port: {{ $probePort }}, scheme: {{ $probeScheme }} }
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          {{- if $isGateway }}
          {{- /* Requests keep coming until every proxy has heard that the pod is leaving. */}}
          lifecycle:
            preStop:
              exec: { command: [sleep, "5"] }
          {{- end }}
          resources:
            {{- toYaml $settings.resources | nindent 12 }}
          securityContext:
            {{- toYaml $root.Values.securityContext | nindent 12 }}
          volumeMounts:
            - { name: tmp, mountPath: /tmp }
            - { name: credentials, mountPath: /run/skillbus, readOnly: true }
            {{- range $name, $volume := .volumes }}
            - { name: {{ $name }}, mountPath: {{ $volume.path }}, readOnly: {{ hasKey $volume.source "secret" }} }
            {{- end }}
            {{- with $settings.extraVolumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
      volumes:
        - { name: tmp, emptyDir: {} }
        - name: credentials
          projected:
            sources:
              {{- range $setting, $source := .files }}
              - secret:
                  name: {{ first $source | quote }}
                  items: [{ key: {{ last $source | quote }}, path: {{ $setting }} }]
              {{- end }}
        {{- range $name, $volume := .volumes }}
        - name: {{ $name }}
          {{- toYaml $volume.source | nindent 10 }}
        {{- end }}
        {{- with $settings.extraVolumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
{{- end }}
