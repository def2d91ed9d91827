{{- define "skillbus.dnsEgress" -}}
- ports: [{ port: 53, protocol: UDP }, { port: 53, protocol: TCP }]
{{- end }}

{{/* (list $ component) */}}
{{- define "skillbus.peer" -}}
{{ dict "podSelector" (dict "matchLabels" (include "skillbus.selector" . | fromYaml)) | toJson }}
{{- end }}

{{/* A policy cannot name a host, so what lies outside the release is allowed by its port. */}}
{{- define "skillbus.portOf" -}}
{{- $url := urlParse . }}
{{- $usual := get (dict "http" 80 "https" 443) $url.scheme | default 4222 }}
{{- regexFind ":[0-9]+$" $url.host | trimPrefix ":" | default $usual }}
{{- end }}

{{/* Takes what "skillbus.service" has worked out. */}}
{{- define "skillbus.networkPolicy" -}}
{{- $values := .root.Values }}
{{- $policy := $values.networkPolicy }}
{{- if $policy.enabled }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "skillbus.metadata" .id | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "skillbus.selector" .id | nindent 6 }}
  policyTypes: [Ingress, Egress]
  {{- $peers := $policy.metricsFrom }}
  {{- if eq .service "gateway" }}
  {{- $test := include "skillbus.peer" (list .root "test") | fromJson }}
  {{- $peers = and $policy.gatewayFrom (concat $policy.gatewayFrom $peers (list $test)) }}
  {{- end }}
  {{- /* A rule without peers admits everyone. */}}
  {{- if or $peers (eq .service "gateway") }}
  ingress:
    - ports: [{ port: 8080 }]
      {{- with $peers }}
      from:
        {{- toYaml . | nindent 8 }}
      {{- end }}
  {{- end }}
  egress:
    {{- include "skillbus.dnsEgress" . | nindent 4 }}
    {{- if $values.nats.enabled }}
    - to: [{{ include "skillbus.peer" (list .root "nats") }}]
      ports: [{ port: 4222 }]
    {{- else }}
    - ports:
        {{- range $values.externalNats.urls }}
        - port: {{ include "skillbus.portOf" . }}
        {{- end }}
    {{- end }}
    {{- with $values.tracing.endpoint }}
    - ports: [{ port: {{ include "skillbus.portOf" . }} }]
    {{- end }}
    {{- with $policy.extraEgress }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
    {{- if .reachesOut }}
    {{- with kindIs "slice" .settings.egress | ternary .settings.egress $policy.defaultEgress }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
    {{- end }}
{{- end }}
{{- end }}
