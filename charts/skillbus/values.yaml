# docs/guides/kubernetes.md goes with this file. See also values-example.yaml and values-production.yaml.

nameOverride: ''
fullnameOverride: ''
namespaceOverride: ''
clusterDomain: cluster.local

# Built from the repository's Dockerfile. A team's skills go in `domains.<name>.image` instead:
# a change here restarts the whole mesh, the brokers included.
image:
  registry: ''
  repository: skillbus
  # Default: the chart's appVersion.
  tag: ''
  # sha256:…; it wins over the tag.
  digest: ''
  pullPolicy: IfNotPresent
# Such as [{ name: registry-login }].
imagePullSecrets: []

credentials:
  # A Secret with the keys admin-key, router, registry, audit, gateway, cluster, and
  # executor-<domain> for each domain. Without one they are generated, and kept across upgrades.
  # Argo CD and `helm template` cannot keep them, so give them a Secret.
  existingSecret: ''

# It encrypts people's tokens. Keep a copy: see docs/guides/mesh-key.md.
meshKey:
  # A Secret whose key `key` has 64 hexadecimal digits. Without one, a Job makes <release>-mesh-key.
  existingSecret: ''
  # The id of a key that is lost for good, so that another can take its place.
  abandonedId: ''

logLevel: info
# How long a service may take to finish its calls. Its pod is given 15 seconds more.
shutdownSeconds: 25

# One executor Deployment for each entry. It also takes the keys of `defaults`.
domains: {}
#  orders:
#    # What is left out comes from `image`.
#    image: { repository: orders-skills, tag: 1.4.0 }
#    skillsDir: /skills
#    # For `variables` and ${NAME} in contracts.
#    variables: { SHOP_URL: 'https://shop.example.com' }
#    # Each key of this Secret is a secret that contracts can ask for.
#    existingSecret: orders-secrets
#    # Where each secret may be sent.
#    secretHosts: { SHOP_TOKEN: [shop.example.com] }
#    # The hosts that skills published through the API may reach. Those in the image name their own.
#    allowedHosts: [shop.example.com]
#    # Runs code that the pod cannot confine, which Python needs.
#    trusted: false
#    # What contracts may ask for in `files`, and the skills that may have raw sockets.
#    allowedFiles: []
#    rawSockets: []
#    # The MCP servers that contracts may name, as in docs/guides/mcp-skills.md. A pod can confine only
#    # `command: node`. Any other command needs `confined: false`.
#    mcpServers:
#      crm:
#        command: node
#        args: [/skills/node_modules/crm-mcp/dist/index.js]
#        env: { CRM_TOKEN: '${secrets.CRM_TOKEN}' }
#        files: []
#        network: [crm.example.com]
#    # Each caller and end user has a process of a server, unless that is `shared: true`.
#    maxMcpProcesses: 16
#    # For each handler process. Together they are held to the memory limit in `resources`.
#    handlerLimits: { memoryMb: 512, scratchMb: 256, idleCpuMs: 3000, subprocesses: 128 }
#    # In place of the global one. Make it as long as the domain's longest job that is a write and not
#    # idempotent: such a job cannot move to another pod, and its outcome is unknown if it is cut off.
#    shutdownSeconds: 3600
#    # NetworkPolicy rules, in place of networkPolicy.defaultEgress.
#    egress: []
#    # A second Deployment like the first. It also takes skillsDir and the keys of `defaults`.
#    canary:
#      # False is the same as having no canary.
#      enabled: true
#      image: { tag: 1.5.0 }
#      # Either a pinned percentage of calls,
#      weight: 20
#      # or steps that end in promotion, each held for at least holdSeconds (default: an hour).
#      steps: [1, 5, 20, 100]
#      holdSeconds: 3600

# For the four services and every domain. Each can set the same keys for itself.
defaults:
  replicas: 2
  autoscaling:
    enabled: false
    minReplicas: 2
    maxReplicas: 10
    targetCPUUtilizationPercentage: 70
  podDisruptionBudget:
    enabled: true
    maxUnavailable: 1
  resources:
    requests: { cpu: 100m, memory: 256Mi }
    limits: { memory: 1Gi }
  # By name: text, or a source such as { secretKeyRef: { name: a, key: b } }.
  # docs/reference/configuration.md lists the variables.
  extraEnv: {}
  extraVolumes: []
  extraVolumeMounts: []
  podAnnotations: {}
  podLabels: {}
  priorityClassName: ''
  nodeSelector: {}
  affinity: {}
  tolerations: []
  # One without a labelSelector gets the Deployment's own.
  topologySpreadConstraints:
    - { maxSkew: 1, topologyKey: kubernetes.io/hostname, whenUnsatisfiable: ScheduleAnyway }

router: {}

# An OpenAI-compatible endpoint, for search by meaning. Routers may then connect to
# networkPolicy.defaultEgress, or to an `egress` that you add here.
embeddings:
  # Such as http://ollama.models:11434/v1.
  url: ''
  model: ''
  # A Secret whose key `key` is the bearer token.
  existingSecret: ''

# For skills that use each end user's own account. Routers may then reach the providers: those in
# networkPolicy.defaultEgress, or in an `egress` that you add here. It needs `publicUrl`.
connections:
  enabled: false
  # How long a provider has to give a token.
  timeoutSeconds: 10

registry: {}

audit:
  # More than one needs PostgreSQL.
  replicas: 1
  postgres:
    # A Secret that holds postgres://user:password@host/database. Without one, SQLite is used.
    existingSecret: ''
    key: uri
  # For SQLite. The claim outlives the release.
  persistence:
    existingClaim: ''
    storageClassName: ''
    size: 20Gi
  # Older records move to S3. Without an archive they stay in the database for good.
  archive:
    enabled: false
    retentionDays: 30
    # s3://bucket/prefix
    url: ''
    # Default: Amazon's.
    endpoint: ''
    region: us-east-1
    # Where the bucket's name goes: auto, path or virtual (in the host name).
    addressing: auto
    # With the keys access-key-id and secret-access-key.
    existingSecret: ''
    # In place of a key. The role must trust the service account <fullname>-audit, which the chart
    # then creates for these pods alone.
    webIdentity:
      roleArn: ''
      audience: sts.amazonaws.com
      # Default: Amazon's.
      stsEndpoint: ''
  # Where notices go.
  webhook:
    enabled: false
    # json, slack, teams, dingtalk or feishu
    format: json
    # With the key url and, for json or when `signed`, the key secret.
    existingSecret: ''
    signed: false
  # What each partition can hold while the audit service is down. It can grow, and never shrinks.
  streamGiB: 1

# The most that the mesh keeps on the broker, besides the audit stream. Each can grow, and never
# shrinks. With audit.streamGiB they must stay under 70% of nats.persistence.size.
storeLimits:
  # A day of idempotency claims, each with its write's output.
  writesMiB: 2048
  # Jobs, until a day after they end.
  runsMiB: 1024
  approvalsMiB: 256
  # End users' tokens.
  connectionsMiB: 128
  catalogMiB: 256
  filesMiB: 512

# See docs/reference/attachments.md.
attachments:
  maxMiB: 1024
  # For each caller.
  quotaMiB: 4096
  ttlHours: 24
  # On the broker, from the first upload on. With less room left beside storeLimits it takes a half,
  # a quarter or less of this. All of it needs a nats.persistence.size of 20Gi.
  storeMiB: 6144
  # With a url, the bytes go to S3. Routers may then connect to networkPolicy.defaultEgress. The
  # other keys are those of audit.archive, and a role must trust the account <fullname>-router.
  s3:
    # s3://bucket/prefix
    url: ''
    endpoint: ''
    region: us-east-1
    addressing: auto
    existingSecret: ''
    webIdentity:
      roleArn: ''
      audience: sts.amazonaws.com
      stsEndpoint: ''

# See docs/guides/scaling.md.
partitions:
  # Of the audit stream. It can grow, and never shrinks.
  audit: 1
  # Of the idempotency claims. The first start fixes it, and routers refuse another count.
  writes: 1

gateway:
  # Names under which it is reached, besides those of its Service and its Ingress.
  hosts: []
  # How long a client may take to send a whole request. Answering it may take longer.
  receiveTimeoutSeconds: 30
  # How many requests without a valid key each gateway takes from one address in a minute.
  keylessPerMinute: 600
  # Whose X-Forwarded-For is believed. With an Ingress, the default is the private address ranges.
  trustedProxies: []
  tls:
    # A Secret with tls.crt and tls.key, to serve HTTPS from the gateway itself. For `helm test` and
    # agents in the cluster, the certificate must also name the gateway's Service.
    existingSecret: ''
  service:
    type: ClusterIP
    port: 8080
    annotations: {}

# Whether what a key publishes waits for a second person. Executors' folders never do.
requireReview: false

# How long a model's identical call is taken for a repeat of a write that it has no clear answer to.
repeatWindowMinutes: 60

jobs:
  # How many jobs of one skill one caller can have queued.
  maxQueued: 10000
  # Which jobs tell the webhook of their end: none, failed or all.
  notices: none

# Where people reach the gateway, such as https://skills.example.com. Sign-in and links need it.
publicUrl: ''

# To the console and from MCP clients. A person's own key always works.
signIn:
  sessionMinutes: 480
  mcp:
    # How long a client stays signed in, and how long each of its access tokens lasts.
    days: 7
    tokenMinutes: 15
    # Hosts on private networks from which a client's metadata document may be fetched.
    allowedHosts: []
  oidc:
    enabled: false
    # Default: `publicUrl`. Register <publicUrl>/auth/oidc/callback at the provider.
    publicUrl: ''
    issuer: ''
    clientId: ''
    # A Secret with the key client-secret. A public client needs none.
    existingSecret: ''
    scopes: [profile, email]
    # The claim that names a verified user to skills.
    userClaim: email
    # A User-Token must be for one of these. Default: the clientId.
    userTokenAudiences: []
    groupsClaim: groups
    # Such as { orders-team: { roles: [publisher], domains: [orders], permissions: ['order:*'] } }.
    groups: {}

ingress:
  enabled: false
  className: ''
  annotations: {}
  hosts: []
  # Prefixes.
  # Leave out /console to keep the console inside the cluster. Those after it are for people who
  # sign in, confirm a call or connect an account.
  paths:
    - /v1
    - /mcp
    - /console
    - /auth
    - /oauth
    - /.well-known/oauth-protected-resource
    - /.well-known/oauth-authorization-server
    - /confirm
    - /connect
    - /connections
  # Such as [{ secretName: skillbus-tls, hosts: [skills.example.com] }].
  tls: []

nats:
  # False: see `externalNats`.
  enabled: true
  # 1, 3 or 5. Streams keep the number of copies that they were created with, so choose it once.
  replicas: 3
  # It must be an Alpine build, as the probes use its wget.
  image:
    registry: ''
    repository: nats
    tag: 2.15.1-alpine
    digest: ''
    pullPolicy: IfNotPresent
  # The claims outlive the release. To change the size, follow docs/reference/chart.md.
  persistence:
    storageClassName: ''
    size: 10Gi
  tls:
    enabled: false
    # With the keys tls.crt, tls.key and ca.crt.
    existingSecret: ''
  # More of nats-server's configuration.
  extraConfig: ''
  resources:
    requests: { cpu: 250m, memory: 512Mi }
    limits: { memory: 2Gi }
  podDisruptionBudget:
    enabled: true
    maxUnavailable: 1
  podAnnotations: {}
  podLabels: {}
  priorityClassName: ''
  nodeSelector: {}
  affinity: {}
  tolerations: []
  topologySpreadConstraints:
    - { maxSkew: 1, topologyKey: kubernetes.io/hostname, whenUnsatisfiable: ScheduleAnyway }

# A broker of your own, with the accounts that `skillbus broker-config` prints.
externalNats:
  # nats://host:port or tls://host:port
  urls: []
  streamReplicas: 3
  # With the key ca.crt, if a public authority did not sign its certificate.
  caSecret: ''
  # With the keys tls.crt and tls.key, if it asks clients for a certificate.
  clientCertificateSecret: ''

networkPolicy:
  enabled: true
  # Peers that may reach the gateway. Empty: all, as every request needs a key.
  gatewayFrom: []
  # Peers that may reach the brokers besides the mesh, such as agents that speak NATS.
  natsFrom: []
  # Peers that may read metrics.
  metricsFrom:
    - namespaceSelector: {}
      podSelector:
        matchLabels: { app.kubernetes.io/name: prometheus }
  # Where executors, the audit service, signIn.oidc and embeddings may connect, unless they have an
  # `egress` of their own: anywhere but the link-local addresses at which clouds hand out credentials.
  defaultEgress:
    - to:
        - namespaceSelector: {}
        - ipBlock: { cidr: 0.0.0.0/0, except: [169.254.0.0/16, 100.100.100.200/32] }
        - ipBlock: { cidr: '::/0', except: ['fe80::/10', 'fd00:ec2::/32'] }
  # The peers behind tracing.endpoint and externalNats.urls, which every pod may reach on that port.
  # Default: the IP address, or the Service's namespace. Any other host needs them.
  tracingTo: []
  externalNatsTo: []
  # For every service, besides DNS, the brokers and tracing.endpoint.
  extraEgress: []

tracing:
  # An OTLP/HTTP collector, such as http://otel-collector.monitoring:4318.
  endpoint: ''

monitoring:
  # These two need the Prometheus Operator. `labels` are those that your Prometheus selects by.
  serviceMonitor:
    enabled: false
    labels: {}
    interval: 15s
  prometheusRule:
    enabled: false
    labels: {}
    # Where your team can read docs/guides/runbook.md. Every alert links to its entry.
    runbookUrl: docs/guides/runbook.md
  # A ConfigMap for Grafana's sidecar.
  dashboards:
    enabled: false
    # Default: the release's.
    namespace: ''
    labels: { grafana_dashboard: '1' }
    annotations: {}

# `helm test` runs `skillbus doctor` through the gateway, and makes this call with the admin key.
test:
  # Choose a read.
  skill: ''
  input: {}

serviceAccount:
  create: true
  # Default: the release's full name.
  name: ''
  annotations: {}

# For every pod. On OpenShift, set the three ids to null.
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 1000
  runAsGroup: 1000
  fsGroup: 1000
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: { type: RuntimeDefault }
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: { drop: [ALL] }
