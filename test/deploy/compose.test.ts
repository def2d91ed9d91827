import { existsSync } from 'node:fs';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { parse } from 'yaml';
import { connect } from '#client';
import { runSql } from '../../services/audit/src/testing/postgres-schema.js';
import { PostgresServer } from '../storage/postgres-server.js';
import { eventually, removeFolder, temporaryFolder } from '../support/index.js';
import { ComposeProject } from './support/compose-project.js';
import { expectCanaryToBeCaught, PARCEL } from './support/example.js';
import { outputOf } from './support/tools.js';

vi.setConfig({ testTimeout: 180_000, hookTimeout: 180_000 });

const MESH = ['router', 'registry', 'audit', 'gateway', 'executor-shipping'];

let folder: string;
let project: ComposeProject;
let postgres: PostgresServer | undefined;

const adminKey = () => project.readFile('registry', '/run/skillbus/admin-key');
const gatewayUrl = () => `http://${project.network.addressOf('gateway')}:8080`;

/** What the image does with its variables. */
async function startPostgres(): Promise<void> {
  const { POSTGRES_USER = '', POSTGRES_PASSWORD_FILE = '' } =
    project.services.postgres!.environment!;
  const password = project.readFile('postgres', POSTGRES_PASSWORD_FILE);
  const host = project.network.addressOf('postgres');
  postgres = await PostgresServer.start({ host, port: 5432, password });
  await runSql(postgres.url, `create database ${POSTGRES_USER}`);
}

beforeAll(async () => {
  folder = await temporaryFolder();
  project = await ComposeProject.read(folder);
  await outputOf(await project.up('setup'));
  await Promise.all([project.up('nats'), startPostgres()]);
  await Promise.all(MESH.map((name) => project.up(name)));
});

afterAll(async () => {
  await project.down();
  await postgres?.stop();
  await removeFolder(folder);
});

test('its services answer a call, over HTTP and over NATS, with a receipt from PostgreSQL', async () => {
  for (const url of [gatewayUrl(), `nats://${project.network.addressOf('nats')}:4222`]) {
    const client = await connect({ url, key: adminKey() });
    const reply = await client.invoke('quote_shipping', PARCEL);
    expect(reply).toMatchObject({ output: { price_cents: 650 } });
    await eventually(() => client.request('receipt', { request_id: reply.meta.request_id }));
    await client.close();
  }
});

test('its canary is rolled back without a failed call', async () => {
  await project.up('canary-shipping');
  await expectCanaryToBeCaught(gatewayUrl(), adminKey());
});

test('a second start keeps every secret, and logs none', async () => {
  const secrets = () => [
    adminKey(),
    project.readFile('router', '/run/skillbus/nats-password'),
    project.readFile('router', '/run/mesh-key/key'),
    project.readFile('postgres', '/run/skillbus/password'),
    project.readFile('grafana', '/run/skillbus/password'),
  ];
  const before = secrets();
  const setup = await project.up('setup');
  await outputOf(setup);
  expect(secrets()).toEqual(before);
  for (const secret of before) expect(setup.output).not.toContain(secret);
});

test('every file that it mounts exists, and every port is on loopback', () => {
  for (const { volumes = [], ports = [] } of Object.values(project.services)) {
    const missing = volumes.filter(({ type, source }) => type === 'bind' && !existsSync(source));
    expect(missing).toEqual([]);
    expect(ports.filter(({ host_ip }) => host_ip !== '127.0.0.1')).toEqual([]);
  }
});

test('Prometheus is told a name of every service, and is given its rules', () => {
  const config = parse(project.readFile('prometheus', '/etc/prometheus/prometheus.yml')) as {
    rule_files: [string];
    scrape_configs: [{ dns_sd_configs: [{ names: string[] }] }];
  };
  const scraped = config.scrape_configs[0].dns_sd_configs[0].names;
  for (const name of [...MESH, 'canary-shipping']) {
    const names = [name, ...(project.services[name]!.networks?.default?.aliases ?? [])];
    expect(names.filter((each) => scraped.includes(each))).toHaveLength(1);
  }
  const rules = project.readFile('prometheus', `/etc/prometheus/${config.rule_files[0]}`);
  expect(rules).toContain('alert: SkillbusServiceDown');
});
