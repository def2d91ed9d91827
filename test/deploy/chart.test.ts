import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { parseServers } from '#mcp-client';
import { ROOT } from '../support/index.js';
import { CHART, helm, render, type Values, valuesIn } from './support/helm.js';
import { SKILLBUS_TAG } from './support/images.js';
import {
  componentOf,
  type PodContainer,
  type Resource,
  type Workload,
} from './support/resources.js';

const DIGEST = `sha256:${'a'.repeat(64)}`;
const EXISTING = { credentials: { existingSecret: 'mine' } };

function find<Spec>(all: Resource[], kind: string, component: string): Resource<Spec> {
  return all.find(
    (each) => each.kind === kind && componentOf(each) === component,
  ) as Resource<Spec>;
}

function containerOf(all: Resource[], component: string): PodContainer {
  return find<Workload['spec']>(all, 'Deployment', component).spec.template.spec.containers[0]!;
}

function envOf(all: Resource[], component: string): Record<string, unknown> {
  const { env = [] } = containerOf(all, component);
  return Object.fromEntries(env.map(({ name, value, valueFrom }) => [name, value ?? valueFrom]));
}

function withOrders(orders: Values, rest: Values = {}): Values {
  return { domains: { orders }, ...rest };
}

test.each(['values.yaml', 'values-example.yaml', 'values-production.yaml'])(
  '%s passes a strict lint',
  async (file) => {
    expect(await helm(['lint', '--strict', CHART], valuesIn(file))).toContain('0 chart(s) failed');
  },
);

test("the chart, the recipe and the Compose file name the package's version", async () => {
  const read = (file: string) => readFileSync(join(ROOT, file), 'utf8');
  const tag = `skillbus:${(JSON.parse(read('package.json')) as { version: string }).version}`;
  expect([SKILLBUS_TAG, containerOf(await render(), 'router').image]).toEqual([tag, tag]);
  for (const file of ['docker-compose.yml', 'deploy/skills.Dockerfile']) {
    expect(new Set(read(file).match(/skillbus:\d[\d.]+/g))).toEqual(new Set([tag]));
  }
});

test("a domain's MCP servers reach its executor as they were written", async () => {
  const crm = { command: 'node', env: { TOKEN: '${secrets.CRM}' }, network: ['crm.example.com'] };
  const all = await render(withOrders({ mcpServers: { crm }, maxMcpProcesses: 4 }));
  const env = envOf(all, 'executor-orders');
  // As Kubernetes reads it.
  const list = String(env.SKILLBUS_MCP_SERVERS).replaceAll('$$', '$');
  expect(parseServers(list).get('crm')).toMatchObject({ ...crm, confined: true });
  expect(env.SKILLBUS_MAX_MCP_PROCESSES).toBe('4');
});

test("an archive's role is given to the audit service's pods alone", async () => {
  const roleArn = 'arn:aws:iam::1:role/audit';
  const archive = { enabled: true, url: 's3://trail', webIdentity: { roleArn } };
  const all = await render(withOrders({}, { audit: { archive } }));
  const podOf = (component: string) =>
    find<Workload['spec']>(all, 'Deployment', component).spec.template.spec;
  const serviceAccountName = find(all, 'ServiceAccount', 'audit').metadata.name;

  expect(envOf(all, 'audit')).toMatchObject({ SKILLBUS_S3_ROLE_ARN: roleArn });
  expect(podOf('audit')).toMatchObject({ serviceAccountName });
  expect(JSON.stringify(podOf('audit'))).toContain('"audience":"sts.amazonaws.com"');
  expect(podOf('executor-orders')).not.toMatchObject({ serviceAccountName });
});

test("attachments' limits and bucket reach the routers, with a role of their own", async () => {
  const s3 = { url: 's3://files', webIdentity: { roleArn: 'arn:aws:iam::1:role/files' } };
  const all = await render({ attachments: { maxMiB: 1, s3 } });
  expect(envOf(all, 'router')).toMatchObject({
    SKILLBUS_MAX_ATTACHMENT_BYTES: '1048576',
    SKILLBUS_ATTACHMENT_STORE: s3.url,
    SKILLBUS_S3_ROLE_ARN: s3.webIdentity.roleArn,
  });
  expect(find<Workload['spec']>(all, 'Deployment', 'router').spec.template.spec).toMatchObject({
    serviceAccountName: find(all, 'ServiceAccount', 'router').metadata.name,
  });
});

describe('a canary', () => {
  test.each([
    [{ weight: 0 }, { SKILLBUS_CANARY_WEIGHT: '0' }],
    [{ weight: 0.5, steps: null }, { SKILLBUS_CANARY_WEIGHT: '0.5' }],
    [{ weight: null, steps: [0.5, 20, 100] }, { SKILLBUS_CANARY_STEPS: '0.5,20,100' }],
    [
      { steps: [100], holdSeconds: 2_592_000 },
      { SKILLBUS_CANARY_STEPS: '100', SKILLBUS_CANARY_HOLD_MS: '2592000000' },
    ],
  ])('of %j differs from the stable executor by its plan', async (canary, plan) => {
    const all = await render(withOrders({ trusted: true, variables: { A: 'b' }, canary }));
    const stable = envOf(all, 'executor-orders');
    expect(envOf(all, 'canary-orders')).toEqual({ ...stable, ...plan, SKILLBUS_TRACK: 'canary' });
  });

  test.each([
    ['weight=12.5', { SKILLBUS_CANARY_WEIGHT: '12.5' }],
    ['steps={0.5,20,100}', { SKILLBUS_CANARY_STEPS: '0.5,20,100' }],
  ])('can be given by --set %s', async (setting, env) => {
    const all = await render({}, `--set=domains.orders.canary.${setting}`);
    expect(envOf(all, 'canary-orders')).toMatchObject(env);
  });

  test.each([
    [{}, 'r.example.com/orders@' + DIGEST],
    [{ tag: '2' }, 'r.example.com/orders:2'],
    [{ repository: 'next' }, 'r.example.com/next:1'],
  ])("with the image %j takes the rest from its domain's", async (image, expected) => {
    const orders = {
      image: { repository: 'orders', tag: '1', digest: DIGEST },
      canary: { image, weight: 1 },
    };
    const all = await render(withOrders(orders, { image: { registry: 'r.example.com' } }));
    expect(containerOf(all, 'canary-orders').image).toBe(expected);
  });

  test.each([null, {}, { enabled: false, weight: 5 }])('of %j is none', async (canary) => {
    expect(
      find(await render(withOrders({ canary })), 'Deployment', 'canary-orders'),
    ).toBeUndefined();
  });

  test('changes nothing else, and needs no hook', async () => {
    const plain = await render(withOrders({}, EXISTING), '--no-hooks');
    const all = await render(withOrders({ canary: { weight: 5 } }, EXISTING), '--skip-tests');
    expect(all.filter((each) => componentOf(each) !== 'canary-orders')).toEqual(plain);
  });
});

test("a domain's settings reach its executor and no other", async () => {
  const orders = {
    trusted: true,
    existingSecret: 'orders-secrets',
    allowedHosts: ['a.example.com', '*.example.org:8443'],
    secretHosts: { TOKEN: ['a.example.com'] },
    handlerLimits: { memoryMb: 256, scratchMb: 64, idleCpuMs: 10_000_000, subprocesses: 8 },
  };
  const all = await render({ domains: { orders, support: {}, gone: null } });
  expect(envOf(all, 'executor-orders')).toMatchObject({
    SKILLBUS_TRUSTED: 'true',
    SKILLBUS_ALLOWED_HOSTS: 'a.example.com,*.example.org:8443',
    SKILLBUS_HOSTS_FOR_TOKEN: 'a.example.com',
    SKILLBUS_HANDLER_MEMORY_MB: '256',
    SKILLBUS_HANDLER_SCRATCH_MB: '64',
    SKILLBUS_HANDLER_IDLE_CPU_MS: '10000000',
    SKILLBUS_HANDLER_SUBPROCESSES: '8',
  });
  expect(envOf(all, 'executor-support')).toMatchObject({ SKILLBUS_TRUSTED: 'false' });
  expect(JSON.stringify(find(all, 'Deployment', 'executor-support'))).not.toMatch(/orders|example/);
  expect(JSON.stringify(all)).not.toContain('gone');
});

test('only the registry and the test are given the admin key', async () => {
  const all = await render(withOrders({}, EXISTING));
  const holders = all.filter((each) => JSON.stringify(each).includes('admin-key'));
  expect(holders.map(componentOf).sort()).toEqual(['registry', 'test']);
});

test("only the routers and the registry are given the mesh's key, which no template makes", async () => {
  const all = await render(withOrders({}, EXISTING));
  const holders = all.filter((each) => JSON.stringify(each).includes('SKILLBUS_MESH_KEY_FILE'));
  expect(holders.map(componentOf).sort()).toEqual(['registry', 'router']);
  expect(find(all, 'Role', 'mesh-key')).toMatchObject({ rules: [{ verbs: ['create'] }] });

  const own = await render({ meshKey: { existingSecret: 'my-key', abandonedId: '0123456789ab' } });
  expect(own.map(componentOf)).not.toContain('mesh-key');
  expect(JSON.stringify(find(own, 'Deployment', 'router'))).toContain('"my-key"');
  expect(envOf(own, 'registry').SKILLBUS_ABANDONED_MESH_KEY_ID).toBe('0123456789ab');
});

test('with existing Secrets it renders the same every time, and holds no Secret', async () => {
  const values = valuesIn('values-production.yaml');
  const all = await render(values);
  expect(await render(values)).toEqual(all);
  expect(all.map(({ kind }) => kind)).not.toContain('Secret');
});

test("a service's own settings win over the defaults, even when empty or false", async () => {
  const source = { secretKeyRef: { name: 'a', key: 'b' } };
  const all = await render({
    defaults: { autoscaling: { enabled: true }, extraEnv: { A: 'all', B: 'all' } },
    router: {
      replicas: 0,
      autoscaling: { enabled: false },
      podDisruptionBudget: { enabled: false },
      topologySpreadConstraints: [],
      extraEnv: { B: source, SKILLBUS_LOG_LEVEL: 'debug' },
    },
  });
  const kindsOf = (name: string) =>
    all.filter((each) => componentOf(each) === name).map((r) => r.kind);
  const { spec } = find<Workload['spec']>(all, 'Deployment', 'router');
  expect(spec.replicas).toBe(0);
  expect(spec.template.spec).not.toHaveProperty('topologySpreadConstraints');
  expect(envOf(all, 'router')).toMatchObject({ A: 'all', B: source, SKILLBUS_LOG_LEVEL: 'debug' });
  expect(kindsOf('router')).toEqual(['NetworkPolicy', 'Deployment']);

  expect(kindsOf('registry')).toContain('HorizontalPodAutoscaler');
  expect(find<Workload['spec']>(all, 'Deployment', 'registry').spec).not.toHaveProperty('replicas');
  expect(kindsOf('audit')).not.toContain('HorizontalPodAutoscaler');
});

describe('network policies', () => {
  const policyOf = async (component: string, values: Values) =>
    find<Record<string, object[]>>(await render(values), 'NetworkPolicy', component).spec;

  test('an empty list of peers opens the gateway, and closes metrics', async () => {
    const values = { networkPolicy: { metricsFrom: [] } };
    expect((await policyOf('gateway', values)).ingress).toEqual([{ ports: [{ port: 8080 }] }]);
    expect((await policyOf('router', values)).ingress).toBeUndefined();
  });

  test('a gateway that is kept to some peers still admits helm test', async () => {
    const peer = { podSelector: { matchLabels: { app: 'agent' } } };
    const policy = await policyOf('gateway', { networkPolicy: { gatewayFrom: [peer] } });
    expect(JSON.stringify(policy.ingress)).toMatch(/"agent".*component":"test"/);
  });

  test("the gateway's metrics are on a port that only Prometheus reaches", async () => {
    const all = await render({ ingress: { enabled: true, hosts: ['a.example.com'] } });
    expect(envOf(all, 'gateway')).toMatchObject({ SKILLBUS_METRICS_PORT: '9090' });
    expect(find(all, 'Service', 'gateway').spec).toMatchObject({ ports: [{ targetPort: 'http' }] });
    expect(find(all, 'Service', 'metrics').spec).toMatchObject({
      ports: [{ targetPort: 'metrics' }],
    });
    expect(containerOf(all, 'gateway').ports).toContainEqual({
      name: 'metrics',
      containerPort: 9090,
    });
    expect(containerOf(all, 'router').ports).toEqual([{ name: 'metrics', containerPort: 8080 }]);
    const { ingress } = find<{ ingress: object[] }>(all, 'NetworkPolicy', 'gateway').spec;
    expect(JSON.stringify(ingress[1])).toMatch(/9090.*prometheus|prometheus.*9090/);
  });

  const OUTSIDE = [{ ipBlock: { cidr: '203.0.113.0/24' } }];
  const inNamespace = (name: string) => [
    { namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': name } } },
  ];

  test('a domain without egress reaches DNS, an external broker and the collector, and no other host', async () => {
    const values = withOrders(
      { egress: [] },
      {
        ...EXISTING,
        nats: { enabled: false },
        externalNats: { urls: ['tls://10.0.0.7:7422', 'nats://nats-0.nats.shared.svc'] },
        tracing: { endpoint: 'https://traces.example.com/otlp' },
        networkPolicy: { tracingTo: OUTSIDE },
      },
    );
    const { egress } = await policyOf('executor-orders', values);
    expect(egress).toEqual([
      { ports: ['UDP', 'TCP'].map((protocol) => ({ port: 53, protocol })) },
      { to: [{ ipBlock: { cidr: '10.0.0.7/32' } }], ports: [{ port: 7422 }] },
      { to: inNamespace('shared'), ports: [{ port: 4222 }] },
      { to: OUTSIDE, ports: [{ port: 443 }] },
    ]);
  });

  test.each([
    ['http://collector:4318', [{ podSelector: {} }], 4318],
    ['http://collector.monitoring:4318', inNamespace('monitoring'), 4318],
    ['https://collector.monitoring.svc.cluster.local', inNamespace('monitoring'), 443],
    ['http://[fd00::7]:4318', [{ ipBlock: { cidr: 'fd00::7/128' } }], 4318],
  ])('the collector at %s is found without help', async (endpoint, to, port) => {
    const { egress } = await policyOf('router', { tracing: { endpoint } });
    expect(egress?.at(-1)).toEqual({ to, ports: [{ port }] });
  });

  test('connections give the router a way to their providers, beside that of embeddings', async () => {
    const [models, providers] = [11434, 443].map((port) => ({ to: OUTSIDE, ports: [{ port }] }));
    const { egress } = await policyOf('router', {
      publicUrl: 'https://skills.example.com',
      embeddings: { url: 'https://models.example.com/v1', model: 'small', egress: [models] },
      connections: { enabled: true, egress: [providers] },
    });
    expect(egress?.slice(2)).toEqual([models, providers]);
  });

  test('embeddings give the router its settings and a way out, which it has not otherwise', async () => {
    const egress = [{ to: OUTSIDE, ports: [{ port: 443 }] }];
    const url = 'https://models.example.com/v1';
    const embeddings = { url, model: 'small', existingSecret: 'models' };
    expect(envOf(await render({ embeddings }), 'router')).toMatchObject({
      SKILLBUS_EMBEDDINGS_URL: url,
      SKILLBUS_EMBEDDINGS_MODEL: 'small',
      SKILLBUS_EMBEDDINGS_KEY_FILE: '/run/skillbus/EMBEDDINGS_KEY',
    });
    const beyondTheBroker = async (values: Values) =>
      (await policyOf('router', values)).egress?.slice(2);
    expect(await beyondTheBroker({})).toEqual([]);
    expect(JSON.stringify(await beyondTheBroker({ embeddings }))).toContain('0.0.0.0/0');
    expect(await beyondTheBroker({ embeddings: { ...embeddings, egress } })).toEqual(egress);
  });
});

test("the stores' limits reach the registry", async () => {
  expect(envOf(await render({ storeLimits: { writesMiB: 2560 } }), 'registry')).toMatchObject({
    SKILLBUS_WRITES_BYTES: '2684354560',
    SKILLBUS_CATALOG_BYTES: '268435456',
  });
});

test('single sign-on gives the registry its settings and a way to the provider', async () => {
  const groups = { platform: { roles: ['admin'] } };
  const egress = [{ ports: [{ port: 443 }] }];
  const oidc = {
    enabled: true,
    publicUrl: 'https://skills.example.com:8443',
    issuer: 'https://login.example.com',
    clientId: 'skillbus',
    existingSecret: 'oidc',
    groups,
    egress,
  };
  const all = await render({ requireReview: true, signIn: { oidc } });
  expect(envOf(all, 'registry')).toMatchObject({
    SKILLBUS_REQUIRE_REVIEW: 'true',
    SKILLBUS_SESSION_MS: '28800000',
    SKILLBUS_OIDC_GROUPS: JSON.stringify(groups),
    SKILLBUS_OIDC_CLIENT_SECRET_FILE: '/run/skillbus/OIDC_CLIENT_SECRET',
  });
  expect(envOf(all, 'gateway').SKILLBUS_GATEWAY_HOSTS).toMatch(/,skills\.example\.com$/);
  expect(JSON.stringify(envOf(all, 'gateway'))).not.toContain('OIDC');
  const policy = find<{ egress: object[] }>(all, 'NetworkPolicy', 'registry');
  expect(policy.spec.egress.at(-1)).toEqual(egress[0]);
});

test('the public address reaches the services that make links, and the gateway can serve TLS', async () => {
  const publicUrl = 'https://skills.example.com';
  const all = await render({
    publicUrl,
    gateway: { tls: { existingSecret: 'certificate' } },
    ingress: { enabled: true, hosts: ['other.example.com'] },
  });
  for (const service of ['router', 'registry']) {
    expect(envOf(all, service).SKILLBUS_PUBLIC_URL).toBe(publicUrl);
  }
  expect(envOf(all, 'gateway')).toMatchObject({
    SKILLBUS_GATEWAY_HOSTS: expect.stringContaining('skills.example.com'),
    SKILLBUS_TLS_KEY_FILE: '/run/skillbus/TLS_KEY',
    SKILLBUS_TRUSTED_PROXIES: expect.stringContaining('10.0.0.0/8'),
  });
  expect(JSON.stringify(find(all, 'Deployment', 'gateway'))).not.toContain('"scheme":"HTTP"');
  expect(JSON.stringify(find(all, 'Deployment', 'router'))).not.toContain('"scheme":"HTTPS"');
});

test('the alerts and dashboards are packaged whole', async () => {
  const runbookUrl = 'https://wiki.example.com/runbook';
  const all = await render({
    monitoring: { prometheusRule: { enabled: true, runbookUrl }, dashboards: { enabled: true } },
  });
  const read = (file: string) => readFileSync(join(CHART, 'files', file), 'utf8');
  const alerts = read('alerts.yaml').replaceAll('docs/guides/runbook.md#', `${runbookUrl}#`);
  expect(find(all, 'PrometheusRule', 'alerts').spec).toEqual(parse(alerts));

  const { data = {}, metadata } = find(all, 'ConfigMap', 'dashboards');
  expect(metadata.labels).toMatchObject({ grafana_dashboard: '1' });
  for (const name of ['fleet.json', 'mesh.json', 'skill.json']) {
    expect(JSON.parse(data[`skillbus-${name}`]!)).toEqual(JSON.parse(read(`dashboards/${name}`)));
  }
});

test.each<[string, Values, RegExp]>([
  ['a misspelt key', withOrders({ canary: { wieght: 20 } }), /wieght/],
  ['a weight over 100', withOrders({ canary: { weight: 120 } }), /canary\/weight/],
  ['a tag that YAML read as a number', withOrders({ image: { tag: 1.1 } }), /tag.*want string/],
  ['a canary with no plan', withOrders({ canary: { image: { tag: '2' } } }), /needs a weight/],
  ['two plans', withOrders({ canary: { weight: 5, steps: [100] } }), /both a weight and steps/],
  ['steps that fall', withOrders({ canary: { steps: [20, 5] } }), /steps must rise/],
  ['a URL for a host', withOrders({ allowedHosts: ['https://example.com'] }), /allowedHosts/],
  ['replicas that would share SQLite', { audit: { replicas: 2 } }, /need PostgreSQL/],
  ['an even number of brokers', { nats: { replicas: 2 } }, /nats\/replicas/],
  ['TLS with no certificate', { nats: { tls: { enabled: true } } }, /needs an existingSecret/],
  ['no broker at all', { ...EXISTING, nats: { enabled: false } }, /externalNats.urls/],
  ['passwords that no broker knows', { nats: { enabled: false } }, /credentials.existingSecret/],
  [
    'an autoscaler with no room',
    { router: { autoscaling: { enabled: true, minReplicas: 5, maxReplicas: 2 } } },
    /router has minReplicas above/,
  ],
  ['single sign-on with no groups', { signIn: { oidc: { enabled: true } } }, /needs groups/],
  ['an audit stream that fills the volume', { audit: { streamGiB: 8 } }, /takes 8 GiB.*\(10Gi\)/],
  [
    'audit partitions that together fill it',
    { partitions: { audit: 3 }, nats: { persistence: { size: '4000M' } } },
    /takes 3 GiB on each broker/,
  ],
  ['claims that fill it', { storeLimits: { writesMiB: 6000 } }, /storeLimits \d{4,5} MiB/],
  [
    'a collector that no policy can name',
    { tracing: { endpoint: 'https://example.com' } },
    /host example.com.*networkPolicy.tracingTo/,
  ],
  ['connections with no address', { connections: { enabled: true } }, /needs a publicUrl/],
  ['an Ingress with no host', { ingress: { enabled: true } }, /ingress needs hosts/],
])('%s is refused, by name', async (_, values, message) => {
  await expect(render(values)).rejects.toThrow(message);
});
