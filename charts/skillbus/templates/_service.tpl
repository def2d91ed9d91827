{{/*
One Skillbus service: its Deployment, disruption budget, autoscaler and network policy. Takes a map:

  root, service   the context, and what `skillbus serve` is to run
  component       names and selects it. Default: the service
  user            its user at the broker. Default: the service
  values          layers of settings, each over the one before and all over `defaults`
  env             variables
  files           [Secret, key] by setting: each is mounted, and named in SKILLBUS_<setting>_FILE
  volumes         {path, source} by name
  metricsPort     where it serves /metrics. Default: its HTTP port
  reachesOut      whether it connects to more than the broker
  isSingle        whether two of its pods must never run at once
*/}}
{{- define "skillbus.service" -}}
{{- $root := .root }}
{{- $settings := deepCopy $root.Values.defaults }}
{{- $images := list $root $root.Values.image }}
{{- range .values }}
{{- $settings = mergeOverwrite $settings (deepCopy .) }}
{{- $images = append $images .image }}
{{- end }}

{{- $broker := include "skillbus.broker" $root | fromYaml }}
{{- $password := list (include "skillbus.credentialsSecret" $root) (.user | default .service) }}
{{- $files := merge (dict "NATS_PASSWORD" $password) (.files | default dict) ($broker.files | default dict) }}
{{- $image := include "skillbus.image" $images | fromYaml }}

{{- $shutdownSeconds := $settings.shutdownSeconds | default $root.Values.shutdownSeconds }}
{{- $env := dict
  "SKILLBUS_NATS_URL" $broker.urls
  "SKILLBUS_STREAM_REPLICAS" $broker.streamReplicas
  "SKILLBUS_HTTP_HOST" "0.0.0.0"
  "SKILLBUS_LOG_LEVEL" $root.Values.logLevel
  "SKILLBUS_SHUTDOWN_TIMEOUT_MS" (mul $shutdownSeconds 1000) }}
{{- with .metricsPort }}{{ $_ := set $env "SKILLBUS_METRICS_PORT" . }}{{ end }}
{{- if eq .service "executor" }}{{ $_ := set $env "SKILLBUS_IMAGE" $image.image }}{{ end }}
{{- with $root.Values.tracing.endpoint }}{{ $_ := set $env "OTEL_EXPORTER_OTLP_ENDPOINT" . }}{{ end }}
{{- range $setting, $source := $files }}
{{- $_ := set $env (printf "SKILLBUS_%s_FILE" $setting) (print "/run/skillbus/" $setting) }}
{{- end }}
{{- $env = mergeOverwrite $env (.env | default dict) ($settings.extraEnv | default dict) }}

{{- $component := .component | default .service }}
{{- $resolved := dict "id" (list $root $component) "settings" $settings "shutdownSeconds" $shutdownSeconds "image" $image "env" $env "files" $files "metricsPort" (.metricsPort | default 8080) }}
{{- $service := merge $resolved (omit . "env" "files") }}
{{- include "skillbus.deployment" $service }}
{{- include "skillbus.autoscaler" $service }}
{{- include "skillbus.disruptionBudget" (list $root $component $settings) }}
{{- include "skillbus.networkPolicy" $service }}
{{- end }}

{{- define "skillbus.autoscaler" -}}
{{- with .settings.autoscaling }}
{{- if .enabled }}
{{- if gt (int .minReplicas) (int .maxReplicas) }}
{{- fail (printf "The autoscaling of %s has minReplicas above maxReplicas." (last $.id)) }}
{{- end }}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  {{- include "skillbus.metadata" $.id | nindent 2 }}
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: {{ include "skillbus.nameOf" $.id }}
  minReplicas: {{ .minReplicas }}
  maxReplicas: {{ .maxReplicas }}
  metrics:
    - type: Resource
      resource:
        name: cpu
        target:
          type: Utilization
          averageUtilization: {{ .targetCPUUtilizationPercentage }}
{{- end }}
{{- end }}
{{- end }}
