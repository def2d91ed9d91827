import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { jetstream, jetstreamManager } from '@nats-io/jetstream';
import { auditStreamOf, auditSubjectOf } from '#mesh-state';
import { firstPartitions, MEBIBYTE, partitionName } from '#protocol';
import { batchOf, callRecord } from '../../services/audit/src/testing/records.js';
import { eventually, type MockUpstream, startUpstream, TestMesh } from '../support/index.js';
import { skill } from '../support/skill.js';

const BUCKETS = firstPartitions(3).map((each) => partitionName('KV_skillbus_writes', each));

let mesh: TestMesh;
let upstream: MockUpstream;

beforeAll(async () => {
  upstream = await startUpstream((_, response) =>
    response.writeHead(200, { 'content-type': 'application/json' }).end('{}'),
  );
  mesh = await TestMesh.start({
    skills: skill('pay', { effect: 'write', http: { method: 'POST', url: upstream.url } }),
    env: {
      router: { SKILLBUS_WRITE_PARTITIONS: '3' },
      registry: { SKILLBUS_AUDIT_PARTITIONS: '2' },
      all: { SKILLBUS_AUDIT_STREAM_BYTES: String(16 * MEBIBYTE) },
    },
  });
});

afterAll(async () => {
  await mesh.stop();
  await upstream.close();
});

const streams = async () => (await jetstreamManager(mesh.inside)).streams;
const stateOf = async (name: string) => (await (await streams()).info(name)).state;
const pay = (idempotencyKey: string) => mesh.agent.invoke('pay', {}, { idempotencyKey });

describe('idempotency claims in partitions', () => {
  it('run each write once, across routers with and without the setting', async () => {
    await mesh.add('router', { SKILLBUS_WRITE_PARTITIONS: undefined });
    const keys = Array.from({ length: 30 }, (_, index) => `key-${index}`);
    await Promise.all([...keys, ...keys, ...keys].map(pay));
    for (const key of keys) expect(await pay(key)).toMatchObject({ ok: true });

    const sent = upstream.requests.map(({ headers }) => headers['idempotency-key']);
    expect(sent.sort()).toEqual(keys.toSorted());
    for (const bucket of BUCKETS) expect((await stateOf(bucket)).messages).toBeGreaterThan(0);
  });

  it('are made to allow batches, if an earlier release made their buckets', async () => {
    for (const bucket of BUCKETS) await (await streams()).update(bucket, { allow_atomic: false });
    for (const bucket of BUCKETS) {
      await eventually(async () => (await (await streams()).info(bucket)).config.allow_atomic);
    }
  });

  it('stop a router that is set to another count', async () => {
    const router = mesh.spawn('router', { SKILLBUS_WRITE_PARTITIONS: '4' });
    expect((await router.exited).code).toBe(1);
    expect(router.logs).toContain('Set SKILLBUS_WRITE_PARTITIONS to 3');
  });
});

describe('the audit stream in partitions', () => {
  it('grows under running services, and a lower setting strands nothing', async () => {
    const registry = mesh.service('registry');
    await registry.restart('SIGTERM', { SKILLBUS_AUDIT_PARTITIONS: '3' });
    const first = callRecord();
    await jetstream(mesh.inside).publish(auditSubjectOf(2), batchOf([first]));
    // At once: a receipt waits for a partition that the indexer has not found yet.
    const early = await mesh.admin.send('receipt', { request_id: first.request_id });
    expect(early).not.toMatchObject({ error: { code: 'NOT_FOUND' } });

    await mesh.service('audit').stop();
    await registry.restart('SIGTERM', { SKILLBUS_AUDIT_PARTITIONS: '1' });
    const ids = [first.request_id];
    await eventually(async () => {
      ids.push((await pay(`spread-${ids.length}`)).meta.request_id);
      const states = await Promise.all(
        firstPartitions(3).map((each) => stateOf(auditStreamOf(each))),
      );
      return states.every(({ messages }) => messages > 2);
    });
    const { audit_stream } = await mesh.admin.request('status', {});
    expect(audit_stream?.limit_bytes).toBe(3 * 16 * MEBIBYTE);

    await mesh.service('audit').restart();
    await eventually(
      async () => (await mesh.admin.request('status', {})).audit_stream?.backlog_bytes === 0,
    );
    for (const request_id of ids) {
      expect(await mesh.admin.request('receipt', { request_id })).toMatchObject({ outcome: 'ok' });
    }
  });

  it('serves calls while one partition is full', async () => {
    await (await streams()).update(auditStreamOf(1), { max_bytes: 1 });
    for (let call = 0; call < 6; call++) {
      expect(await pay(`full-${call}`)).toMatchObject({ ok: true });
    }
  });
});

it('refuses the claims of running routers once the buckets are made for another count', async () => {
  for (const bucket of BUCKETS) await (await streams()).delete(bucket);
  const newcomer = await mesh.add('router', { SKILLBUS_WRITE_PARTITIONS: '4' });
  await newcomer.stop();

  const before = upstream.requests.length;
  const reply = await mesh.request('skills.invoke.pay', '{}', {
    Authorization: `Bearer ${mesh.agentKey}`,
    'Idempotency-Key': 'fenced',
    'Timeout-Ms': '1000',
  });
  expect(reply).toMatchObject({ error: { code: 'UNAVAILABLE' } });
  expect(upstream.requests).toHaveLength(before);
});

it('needs no permission that a service lacks', () => {
  expect(mesh.services.flatMap(({ logs }) => logs.match(/.*Violation.*/gi) ?? [])).toEqual([]);
});
