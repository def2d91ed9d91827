{{- define "skillbus.name" -}}
{{ .Values.nameOverride | default .Chart.Name }}
{{- end }}

{{/* Short enough for a StatefulSet's suffixes. It starts with a letter, as a Service's name must. */}}
{{- define "skillbus.fullname" -}}
{{- $name := include "skillbus.name" . }}
{{- $usual := contains $name .Release.Name | ternary .Release.Name (printf "%s-%s" .Release.Name $name) }}
{{- if regexMatch "^[0-9]" $usual }}{{ $usual = printf "%s-%s" $name .Release.Name }}{{ end }}
{{- include "skillbus.slug" (list (.Values.fullnameOverride | default $usual) 40) }}
{{- end }}

{{/* (list $ component) */}}
{{- define "skillbus.nameOf" -}}
{{- include "skillbus.slug" (list (printf "%s-%s" (include "skillbus.fullname" (first .)) (last .)) 63) }}
{{- end }}

{{/* (list text length): a DNS label. Text that had to change gets a hash, so that it stays distinct. */}}
{{- define "skillbus.slug" -}}
{{- $text := first . }}
{{- $length := last . }}
{{- if and (le (len $text) $length) (regexMatch "^[a-z0-9]([a-z0-9-]*[a-z0-9])?$" $text) }}
{{- $text }}
{{- else }}
{{- $kept := regexReplaceAll "[^a-z0-9]+" (lower $text) "-" | trunc (int (sub $length 7)) | trimAll "-" }}
{{- printf "%s-%s" $kept (sha256sum $text | trunc 6) }}
{{- end }}
{{- end }}

{{- define "skillbus.namespace" -}}
{{ .Values.namespaceOverride | default .Release.Namespace }}
{{- end }}

{{- define "skillbus.serviceAccount" -}}
{{- $account := .Values.serviceAccount }}
{{- $account.name | default ($account.create | ternary (include "skillbus.fullname" .) "default") }}
{{- end }}

{{- define "skillbus.releaseSelector" -}}
app.kubernetes.io/name: {{ include "skillbus.name" . | quote }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{/* (list $ component) */}}
{{- define "skillbus.selector" -}}
{{ include "skillbus.releaseSelector" (first .) }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{/* (list $ component) */}}
{{- define "skillbus.labels" -}}
{{- $root := first . -}}
{{ include "skillbus.selector" . }}
app.kubernetes.io/version: {{ $root.Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ $root.Release.Service }}
helm.sh/chart: {{ printf "%s-%s" $root.Chart.Name $root.Chart.Version | replace "+" "_" | trunc 63 }}
{{- end }}

{{/* (list $ component) */}}
{{- define "skillbus.metadata" -}}
name: {{ include "skillbus.nameOf" . }}
namespace: {{ include "skillbus.namespace" (first .) | quote }}
labels:
  {{- include "skillbus.labels" . | nindent 2 }}
{{- end }}

{{- define "skillbus.gatewayUrl" -}}
http{{ if .Values.gateway.tls.existingSecret }}s{{ end }}://{{ include "skillbus.nameOf" (list . "gateway") }}.{{ include "skillbus.namespace" . }}.svc:{{ .Values.gateway.service.port }}
{{- end }}

{{- define "skillbus.publicUrl" -}}
{{ .Values.signIn.oidc.publicUrl | default .Values.publicUrl }}
{{- end }}
