# For Docker Compose. Mount charts/skillbus/files/alerts.yaml beside this file.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - alerts.yaml

scrape_configs:
  - job_name: skillbus
    # A Compose service's name, or a network alias, resolves to all of its replicas.
    # Give the executors of every domain the alias `executor`.
    dns_sd_configs:
      - names: [router, registry, audit, gateway, executor]
        type: A
        port: 8080
        refresh_interval: 15s
