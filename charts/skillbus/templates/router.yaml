{{ include "skillbus.service" (dict "root" . "service" "router" "values" (list .Values.router)) }}
