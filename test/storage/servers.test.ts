import { randomBytes } from 'node:crypto';
import { afterAll, afterEach, beforeAll, describe, expect, it } from 'vitest';
import { jetstream } from '@nats-io/jetstream';
import { AUDIT_SUBJECT } from '#mesh-state';
import type { AuditRecord } from '#protocol';
import { DAY } from '../../services/audit/src/statistics/slots.js';
import { newSchema, runSql } from '../../services/audit/src/testing/postgres-schema.js';
import { batchOf, callAt, idsOf } from '../../services/audit/src/testing/records.js';
import { eventually, type ServiceProcess, TestMesh } from '../support/index.js';
import type { Variables } from '../support/paths.js';
import { PostgresServer } from './postgres-server.js';
import { readWithJq } from './read-with-jq.js';
import { S3Server } from './s3-server.js';

let mesh: TestMesh;
let postgres: PostgresServer;
let s3: S3Server;
let database: string;

beforeAll(async () => {
  postgres = await PostgresServer.start();
  s3 = await S3Server.start();
  mesh = await TestMesh.start({ audit: false });
}, 120_000);

afterEach(async () => {
  await Promise.all(mesh.replicas('audit').map((replica) => replica.stop()));
  const logs = mesh.services.map((service) => service.logs).join('');
  expect(logs).not.toContain(postgres.password);
  expect(logs).not.toContain(s3.variablesFor('').SKILLBUS_S3_SECRET_ACCESS_KEY);
});

afterAll(async () => {
  // First, so that a mesh that failed to start leaves no server to keep the run from ending.
  await Promise.all([postgres.stop(), s3.stop()]);
  await mesh.stop();
});

function spawn(env: Variables = {}): ServiceProcess {
  return mesh.spawn('audit', { SKILLBUS_AUDIT_DATABASE: database, ...env });
}

async function record(count: number, timeOf: (index: number) => number = Date.now) {
  const records = Array.from({ length: count }, (_, index) => callAt(timeOf(index)));
  await jetstream(mesh.inside).publish(AUDIT_SUBJECT, batchOf(records));
  return records;
}

async function indexedIds(): Promise<string[]> {
  const rows = await runSql(
    database,
    "select id from audit_records where body::json->>'kind' = 'reply'",
  );
  return (rows as AuditRecord[]).map(({ id }) => id).sort();
}

function untilIndexHolds(records: AuditRecord[]): Promise<boolean> {
  return eventually(async () => {
    expect(await indexedIds()).toEqual(idsOf(records).sort());
    return true;
  });
}

describe('on PostgreSQL', () => {
  it('replicas wait for the server, migrate together, and outlive its crash', async () => {
    database = await newSchema(postgres.url);
    await postgres.crash();
    const replicas = [spawn(), spawn(), spawn()];
    await eventually(() => replicas.every(({ logs }) => logs.includes('Waiting for PostgreSQL')));
    await postgres.resume();
    await Promise.all(replicas.map((replica) => replica.ready()));

    const records: AuditRecord[] = [];
    for (let batch = 0; batch < 30; batch++) {
      records.push(...(await record(100)));
      if (batch === 15) await postgres.crash();
    }
    const reply = await mesh.admin.send('receipt', { request_id: records[0]!.request_id });
    expect(reply).toMatchObject({ error: { code: 'UNAVAILABLE' } });
    await postgres.resume();

    await untilIndexHolds(records);
    const sum = 'select sum(count)::int as calls from reply_counts where span = 60000';
    // Asking for figures brings the counts up to date.
    await mesh.admin.request('health', {});
    expect(await runSql(database, sum)).toEqual([{ calls: records.length }]);
    expect(replicas.map(({ running }) => running)).toEqual([true, true, true]);
  });

  it('a wrong password and a narrow encoding each stop the service, with the cause', async () => {
    await runSql(
      postgres.url,
      "create database latin encoding LATIN1 locale 'C' template template0",
    );
    const causes = {
      'password authentication failed': postgres.url.replace('@', '-wrong@'),
      'must be UTF8': postgres.url.replace(/postgres$/, 'latin'),
    };
    for (const [cause, url] of Object.entries(causes)) {
      const service = spawn({ SKILLBUS_AUDIT_DATABASE: url });
      expect((await service.exited).code).toBe(1);
      expect(service.logs).toMatch(new RegExp(`SKILLBUS_AUDIT_DATABASE.*${cause}`));
    }
  });
});

describe('an archive in S3', () => {
  const daysAgo = (days: number): number => Date.now() - days * DAY;

  it('takes nothing from the index while the bucket refuses it', async () => {
    database = await newSchema(postgres.url);
    const service = await spawn().ready();
    const records = await record(3, () => daysAgo(40));
    await untilIndexHolds(records);

    const wrongKey = { ...s3.variablesFor('refused'), SKILLBUS_S3_SECRET_ACCESS_KEY: 'wrong' };
    await service.restart('SIGTERM', wrongKey);
    await eventually(() => /SKILLBUS_AUDIT_ARCHIVE.*403 SignatureDoesNotMatch/.test(service.logs));
    expect(await service.metrics()).toMatch(/skillbus_audit_archive_failures_total [1-9]/);
    expect(await indexedIds()).toHaveLength(3);
  });

  it('gets each old record once, from two replicas, after one was killed midway', async () => {
    database = await newSchema(postgres.url);
    const first = await spawn().ready();
    const old = await record(2000, (index) => daysAgo(31 + (index % 100)));
    const recent = await record(10, () => daysAgo(29));
    await untilIndexHolds([...old, ...recent]);
    await first.stop();

    const settings = s3.variablesFor('env=prod/audit');
    const doomed = spawn(settings);
    const planned = "select name from audit_archives where state = 'planned'";
    await eventually(async () => (await indexedIds()).length < old.length, { intervalMs: 5 });
    s3.process.signal('SIGSTOP');
    await eventually(async () => (await runSql(database, planned)).length === 1);
    await doomed.stop('SIGKILL');
    s3.process.signal('SIGCONT');

    await Promise.all([spawn(settings).ready(), spawn(settings).ready()]);
    await untilIndexHolds(recent);
    const archives = await s3.archives('env=prod/audit');
    expect(readWithJq(archives, 'select(.format == 1) | .id').sort()).toEqual(idsOf(old).sort());
  });
});

it("keeps an attachment's bytes in S3 until it is deleted", async () => {
  const { SKILLBUS_AUDIT_ARCHIVE: location, ...access } = s3.variablesFor('files');
  await mesh.service('router').stop();
  await mesh.add('router', { ...access, SKILLBUS_ATTACHMENT_STORE: location });
  const data = randomBytes(1_200_000);

  const file = await mesh.agent.attachments.upload({ name: 'a', data: [data] });
  expect(await s3.names('files')).toHaveLength(3);
  expect(data.equals(await mesh.agent.attachments.read(file))).toBe(true);
  await mesh.agent.attachments.delete(file);
  expect(await s3.names('files')).toEqual([]);
});
