{{- define "skillbus.nats.config" -}}
{{- $nats := .Values.nats -}}
server_name: $POD_NAME
listen: "0.0.0.0:4222"
# Monitoring asks for no password and lists every inbox, so only the pod's own probes reach it.
http: "127.0.0.1:8222"
pid_file: "/var/run/nats/nats.pid"
max_payload: 8MB
lame_duck_grace_period: "2s"
lame_duck_duration: "30s"

jetstream {
  store_dir: "/data"
  sync_interval: always
}

# Written by the init container.
include "../accounts/accounts.conf"
{{- if $nats.tls.enabled }}

tls {
  cert_file: "/etc/nats/tls/tls.crt"
  key_file: "/etc/nats/tls/tls.key"
}
{{- end }}
{{- if include "skillbus.nats.isCluster" . }}

cluster {
  name: skillbus
  listen: "0.0.0.0:6222"
  no_advertise: true
  authorization: $ROUTE_AUTHORIZATION
  routes: $ROUTES
  {{- if $nats.tls.enabled }}
  tls {
    cert_file: "/etc/nats/tls/tls.crt"
    key_file: "/etc/nats/tls/tls.key"
    ca_file: "/etc/nats/tls/ca.crt"
  }
  {{- end }}
}
{{- end }}
{{- with $nats.extraConfig }}

{{ . }}
{{- end }}
{{- end }}
