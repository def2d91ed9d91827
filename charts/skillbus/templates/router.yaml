{{- $env := dict "SKILLBUS_WRITE_PARTITIONS" .Values.partitions.writes }}
{{- include "skillbus.service" (dict "root" . "service" "router" "values" (list .Values.router) "env" $env) }}
