{{- define "skillbus.nats.isCluster" -}}
{{- if and .Values.nats.enabled (gt (int .Values.nats.replicas) 1) }}true{{ end }}
{{- end }}

{{/* (list $ prefix port): every broker pod by name, so that a client fails over by itself. */}}
{{- define "skillbus.nats.addresses" -}}
{{- $root := first . }}
{{- $name := include "skillbus.nameOf" (list $root "nats") }}
{{- $zone := printf "%s-pods.%s.svc.%s" $name (include "skillbus.namespace" $root) $root.Values.clusterDomain }}
{{- $addresses := list }}
{{- range $ordinal := until (int $root.Values.nats.replicas) }}
{{- $addresses = append $addresses (printf "%s%s-%d.%s:%d" (index $ 1) $name $ordinal $zone (last $)) }}
{{- end }}
{{- join "," $addresses }}
{{- end }}

{{/* How a service reaches the broker, bundled or not. `files` are [Secret, key] by setting. */}}
{{- define "skillbus.broker" -}}
{{- if .Values.nats.enabled }}
{{- $tls := .Values.nats.tls }}
urls: {{ include "skillbus.nats.addresses" (list . ($tls.enabled | ternary "tls://" "nats://") 4222) }}
streamReplicas: {{ min 3 .Values.nats.replicas }}
files:
  {{- if $tls.enabled }}
  NATS_CA: [{{ required "nats.tls needs an existingSecret." $tls.existingSecret | quote }}, ca.crt]
  {{- end }}
{{- else }}
{{- if not .Values.credentials.existingSecret }}
{{- fail "An external NATS must be given the passwords first. Put them in a Secret, and name it in credentials.existingSecret." }}
{{- end }}
{{- with .Values.externalNats }}
urls: {{ join "," .urls | required "With nats.enabled=false, give the broker's addresses in externalNats.urls." | quote }}
streamReplicas: {{ .streamReplicas }}
files:
  {{- with .caSecret }}
  NATS_CA: [{{ quote . }}, ca.crt]
  {{- end }}
  {{- with .clientCertificateSecret }}
  NATS_CERT: [{{ quote . }}, tls.crt]
  NATS_KEY: [{{ quote . }}, tls.key]
  {{- end }}
{{- end }}
{{- end }}
{{- end }}
