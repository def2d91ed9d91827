{{- range $name, $domain := .Values.domains }}
{{- /* A null removes a domain, and {} is one with nothing but defaults. */}}
{{- if kindIs "map" $domain }}
{{- include "skillbus.executor" (list $ $name $domain "stable") }}
{{- if include "skillbus.hasCanary" $domain }}
{{- include "skillbus.executor" (list $ $name $domain "canary") }}
{{- end }}
{{- end }}
{{- end }}
