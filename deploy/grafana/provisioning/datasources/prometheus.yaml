apiVersion: 1
datasources:
  - name: Prometheus
    uid: prometheus
    type: prometheus
    access: proxy
    url: http://prometheus:9090
    isDefault: true
    jsonData:
      # Must be Prometheus's scrape_interval, as $__rate_interval is worked out from it.
      timeInterval: 15s
