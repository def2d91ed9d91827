{{- with .Values.monitoring.dashboards }}
{{- if .enabled }}
{{- $metadata := include "skillbus.metadata" (list $ "dashboards") | fromYaml }}
{{- with .namespace }}{{ $_ := set $metadata "namespace" . }}{{ end }}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- mergeOverwrite $metadata (pick . "labels" "annotations") | toYaml | nindent 2 }}
data:
  {{- range $path, $content := $.Files.Glob "files/dashboards/*.json" }}
  {{- /* Grafana's sidecar puts the files of all ConfigMaps in one folder. */}}
  skillbus-{{ base $path }}: |
    {{- $.Files.Get $path | nindent 4 }}
  {{- end }}
{{- end }}
{{- end }}
