apiVersion: 1
providers:
  - name: Skillbus
    folder: Skillbus
    type: file
    options:
      # Mount charts/skillbus/files/dashboards here.
      path: /etc/grafana/dashboards/skillbus
