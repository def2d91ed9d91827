{{- define "skillbus.credentialsSecret" -}}
{{ .Values.credentials.existingSecret | default (include "skillbus.nameOf" (list . "credentials")) }}
{{- end }}

{{/* A JSON list: those whose passwords the brokers need. */}}
{{- define "skillbus.brokerUsers" -}}
{{- $users := list "router" "registry" "audit" "gateway" }}
{{- if include "skillbus.nats.isCluster" . }}{{ $users = append $users "cluster" }}{{ end }}
{{- range $domain, $settings := .Values.domains }}
{{- if kindIs "map" $settings }}{{ $users = append $users (print "executor-" $domain) }}{{ end }}
{{- end }}
{{- toJson $users }}
{{- end }}

{{/*
A JSON map: the generated Secret's data, or nothing with an existing Secret. It is made once and
kept in the context, so that every template sees the same random values.
*/}}
{{- define "skillbus.generatedCredentials" -}}
{{- if not (or .Values.credentials.existingSecret (hasKey . "generated")) }}
{{- $secret := lookup "v1" "Secret" (include "skillbus.namespace" .) (include "skillbus.credentialsSecret" .) }}
{{- $data := $secret.data | default dict }}
{{- range $key := append (include "skillbus.brokerUsers" . | fromJsonArray) "admin-key" }}
{{- $fresh := print (eq $key "admin-key" | ternary "sb_admin_" "") (randAlphaNum 40) | b64enc }}
{{- $_ := set $data $key (get $data $key | default $fresh) }}
{{- end }}
{{- $_ := set . "generated" $data }}
{{- end }}
{{- .generated | default dict | toJson }}
{{- end }}

{{/* (list $ keys): changes with those credentials, so that their pods restart and no others. */}}
{{- define "skillbus.credentialsChecksum" -}}
{{- $data := include "skillbus.generatedCredentials" (first .) | fromJson }}
{{- $values := list }}
{{- range last . }}{{ $values = append $values (get $data .) }}{{ end }}
{{- toJson $values | sha256sum }}
{{- end }}
