# A whole mesh on one machine, with PostgreSQL and dashboards. See docs/guides/containers.md.
name: skillbus

x-hardened: &hardened
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ['no-new-privileges:true']

x-service: &service
  <<: *hardened
  image: skillbus:0.1.0
  pull_policy: never
  restart: unless-stopped
  stop_grace_period: 35s
  depends_on:
    nats: { condition: service_healthy }
  healthcheck:
    test:
      - CMD
      - node
      - --eval
      - "fetch('http://127.0.0.1:8080/readyz').then(({ ok }) => process.exit(ok ? 0 : 1))"
    interval: 10s
    start_period: 2m

x-environment: &environment
  SKILLBUS_NATS_URL: nats://nats:4222
  SKILLBUS_NATS_PASSWORD_FILE: /run/skillbus/nats-password

x-executor: &executor
  <<: *service
  command: [serve, executor]
  tmpfs: [/tmp, '/var/cache/skillbus:exec,mode=1777']
  networks:
    # Prometheus finds the executors of all domains under this name.
    default: { aliases: [executor] }

x-executor-environment: &executor-environment
  <<: *environment
  SKILLBUS_SANDBOX: node

services:
  setup:
    <<: *hardened
    image: skillbus:0.1.0
    build: .
    pull_policy: build
    # New volumes belong to root.
    user: '0'
    network_mode: none
    entrypoint: [sh, /setup.sh]
    volumes:
      - ./deploy/compose/setup.sh:/setup.sh:ro
      - nats-secrets:/secrets/nats
      - router-secrets:/secrets/router
      - registry-secrets:/secrets/registry
      - audit-secrets:/secrets/audit
      - gateway-secrets:/secrets/gateway
      - postgres-secrets:/secrets/postgres
      - grafana-secrets:/secrets/grafana
      - mesh-key:/secrets/mesh-key
      # One for each domain.
      - shipping-secrets:/secrets/executor-shipping

  nats:
    <<: *hardened
    image: nats:2.15.1-alpine
    restart: unless-stopped
    command: [nats-server, --config, /etc/nats/config/nats.conf]
    depends_on:
      setup: { condition: service_completed_successfully }
    ports: ['127.0.0.1:${NATS_PORT:-4222}:4222']
    volumes:
      - ./deploy/compose/nats.conf:/etc/nats/config/nats.conf:ro
      - nats-secrets:/etc/nats/accounts:ro
      - nats-data:/data
    healthcheck:
      test: [CMD, wget, -qO-, 'http://127.0.0.1:8222/healthz']
      interval: 2s
      start_period: 1m

  router:
    <<: *service
    command: [serve, router]
    environment:
      <<: *environment
      SKILLBUS_MESH_KEY_FILE: /run/mesh-key/key
      SKILLBUS_ABANDONED_MESH_KEY_ID: ${SKILLBUS_ABANDONED_MESH_KEY_ID:-}
      SKILLBUS_PUBLIC_URL: &public-url ${SKILLBUS_PUBLIC_URL:-http://localhost:${GATEWAY_PORT:-8080}}
      SKILLBUS_JOB_NOTICES: ${SKILLBUS_JOB_NOTICES:-}
      SKILLBUS_MAX_ATTACHMENT_BYTES: ${SKILLBUS_MAX_ATTACHMENT_BYTES:-}
      SKILLBUS_ATTACHMENT_QUOTA_BYTES: ${SKILLBUS_ATTACHMENT_QUOTA_BYTES:-}
      SKILLBUS_ATTACHMENT_TTL_MS: ${SKILLBUS_ATTACHMENT_TTL_MS:-}
    volumes: ['router-secrets:/run/skillbus:ro', 'mesh-key:/run/mesh-key:ro']

  registry:
    <<: *service
    command: [serve, registry]
    environment:
      <<: *environment
      SKILLBUS_ADMIN_KEY_FILE: /run/skillbus/admin-key
      SKILLBUS_MESH_KEY_FILE: /run/mesh-key/key
      SKILLBUS_ABANDONED_MESH_KEY_ID: ${SKILLBUS_ABANDONED_MESH_KEY_ID:-}
      SKILLBUS_AUDIT_STREAM_BYTES: ${SKILLBUS_AUDIT_STREAM_BYTES:-}
      SKILLBUS_WRITES_BYTES: ${SKILLBUS_WRITES_BYTES:-}
      SKILLBUS_RUNS_BYTES: ${SKILLBUS_RUNS_BYTES:-}
      SKILLBUS_APPROVALS_BYTES: ${SKILLBUS_APPROVALS_BYTES:-}
      SKILLBUS_CONNECTIONS_BYTES: ${SKILLBUS_CONNECTIONS_BYTES:-}
      SKILLBUS_CATALOG_BYTES: ${SKILLBUS_CATALOG_BYTES:-}
      SKILLBUS_FILES_BYTES: ${SKILLBUS_FILES_BYTES:-}
      SKILLBUS_ATTACHMENTS_BYTES: ${SKILLBUS_ATTACHMENTS_BYTES:-}
      SKILLBUS_REQUIRE_REVIEW: ${SKILLBUS_REQUIRE_REVIEW:-}
      SKILLBUS_SESSION_MS: ${SKILLBUS_SESSION_MS:-}
      SKILLBUS_PUBLIC_URL: *public-url
      SKILLBUS_MCP_SIGN_IN_MS: ${SKILLBUS_MCP_SIGN_IN_MS:-}
      SKILLBUS_MCP_TOKEN_MS: ${SKILLBUS_MCP_TOKEN_MS:-}
      SKILLBUS_USER_TOKEN_AUDIENCES: ${SKILLBUS_USER_TOKEN_AUDIENCES:-}
      SKILLBUS_OIDC_USER_CLAIM: ${SKILLBUS_OIDC_USER_CLAIM:-}
      SKILLBUS_OIDC_ISSUER: ${SKILLBUS_OIDC_ISSUER:-}
      SKILLBUS_OIDC_CLIENT_ID: ${SKILLBUS_OIDC_CLIENT_ID:-}
      SKILLBUS_OIDC_CLIENT_SECRET: ${SKILLBUS_OIDC_CLIENT_SECRET:-}
      SKILLBUS_OIDC_SCOPES: ${SKILLBUS_OIDC_SCOPES:-}
      SKILLBUS_OIDC_GROUPS_CLAIM: ${SKILLBUS_OIDC_GROUPS_CLAIM:-}
      SKILLBUS_OIDC_GROUPS: ${SKILLBUS_OIDC_GROUPS:-}
    volumes: ['registry-secrets:/run/skillbus:ro', 'mesh-key:/run/mesh-key:ro']

  audit:
    <<: *service
    command: [serve, audit]
    depends_on:
      nats: { condition: service_healthy }
      postgres: { condition: service_started }
    networks: [default, database]
    environment:
      <<: *environment
      SKILLBUS_AUDIT_DATABASE_FILE: /run/skillbus/database-url
    volumes: ['audit-secrets:/run/skillbus:ro']

  gateway:
    <<: *service
    command: [serve, gateway]
    ports: ['127.0.0.1:${GATEWAY_PORT:-8080}:8080']
    environment:
      <<: *environment
      SKILLBUS_GATEWAY_HOSTS: gateway
      SKILLBUS_KEYLESS_PER_MINUTE: ${SKILLBUS_KEYLESS_PER_MINUTE:-}
      SKILLBUS_TRUSTED_PROXIES: ${SKILLBUS_TRUSTED_PROXIES:-}
    volumes: ['gateway-secrets:/run/skillbus:ro']

  executor-shipping:
    <<: *executor
    environment:
      <<: *executor-environment
      SKILLBUS_DOMAIN: shipping
    volumes:
      - shipping-secrets:/run/skillbus:ro
      - ./examples/bad-release/v1.0.0:/skills:ro

  # A faulty release, to watch it being rolled back: docker compose up -d canary-shipping
  canary-shipping:
    <<: *executor
    profiles: [canary]
    environment:
      <<: *executor-environment
      SKILLBUS_DOMAIN: shipping
      SKILLBUS_TRACK: canary
      SKILLBUS_CANARY_WEIGHT: '20'
    volumes:
      - shipping-secrets:/run/skillbus:ro
      - ./examples/bad-release/v1.1.0:/skills:ro

  postgres:
    image: postgres:17-alpine
    restart: unless-stopped
    depends_on:
      setup: { condition: service_completed_successfully }
    networks: [database]
    environment:
      POSTGRES_USER: skillbus
      POSTGRES_PASSWORD_FILE: /run/skillbus/password
    volumes:
      - postgres-secrets:/run/skillbus:ro
      - postgres-data:/var/lib/postgresql/data

  prometheus:
    image: prom/prometheus:v3.5.0
    restart: unless-stopped
    ports: ['127.0.0.1:${PROMETHEUS_PORT:-9090}:9090']
    volumes:
      - ./deploy/prometheus/prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ./charts/skillbus/files/alerts.yaml:/etc/prometheus/alerts.yaml:ro
      - prometheus-data:/prometheus

  grafana:
    image: grafana/grafana:12.1.0
    restart: unless-stopped
    depends_on:
      setup: { condition: service_completed_successfully }
    ports: ['127.0.0.1:${GRAFANA_PORT:-3000}:3000']
    environment:
      GF_SECURITY_ADMIN_PASSWORD__FILE: /run/skillbus/password
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/skillbus/fleet.json
    volumes:
      - grafana-secrets:/run/skillbus:ro
      - ./deploy/grafana/provisioning/dashboards:/etc/grafana/provisioning/dashboards:ro
      - ./deploy/grafana/provisioning/datasources:/etc/grafana/provisioning/datasources:ro
      - ./charts/skillbus/files/dashboards:/etc/grafana/dashboards/skillbus:ro
      - grafana-data:/var/lib/grafana

networks:
  database: { internal: true }

volumes:
  nats-data:
  postgres-data:
  prometheus-data:
  grafana-data:
  mesh-key:
  nats-secrets:
  router-secrets:
  registry-secrets:
  audit-secrets:
  gateway-secrets:
  postgres-secrets:
  grafana-secrets:
  shipping-secrets:
