import { readdir, readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import Sqlite from 'libsql';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { jetstream, jetstreamManager } from '@nats-io/jetstream';
import { v7 as uuid } from 'uuid';
import { AUDIT_STREAM, AUDIT_SUBJECT, encodeBatch } from '#mesh-state';
import {
  type AuditFilter,
  type AuditRecord,
  type Caller,
  type CallRecord,
  MEBIBYTE,
} from '#protocol';
import { DAY } from '../../services/audit/src/statistics/slots.js';
import { INDEX_CONSUMER } from '../../services/audit/src/stream/backlog.js';
import { newSchema, runSql } from '../../services/audit/src/testing/postgres-schema.js';
import { batchOf, callAt, callRecord, idsOf } from '../../services/audit/src/testing/records.js';
import {
  databaseVariables,
  TEST_POSTGRES,
} from '../../services/audit/src/testing/test-postgres.js';
import { eventually, TestMesh } from '../support/index.js';

const onSqlite = TEST_POSTGRES ? it.skip : it;

let mesh: TestMesh;
let caller: Caller;

beforeAll(async () => {
  mesh = await TestMesh.start({ env: { audit: await databaseVariables() } });
  const { keys } = await mesh.admin.request('keys.list', {});
  caller = keys.find((key) => key.caller.name === 'agent')!.caller;
});

afterAll(() => mesh.stop());

/** Stores one batch, as a router does before it answers. */
async function record(batch: AuditRecord[] | string | Buffer): Promise<void> {
  const body = Array.isArray(batch) ? batchOf(batch) : batch;
  await jetstream(mesh.inside).publish(AUDIT_SUBJECT, body, { timeout: 30_000 });
}

async function search(filter: AuditFilter): Promise<AuditRecord[]> {
  const records: AuditRecord[] = [];
  let after: string | undefined;
  do {
    const page = await mesh.admin.request('audit.query', { ...filter, after, limit: 1000 });
    records.push(...page.records);
    after = page.next;
  } while (after !== undefined);
  return records.reverse();
}

function drained(): Promise<boolean> {
  return eventually(async () => {
    const { streams } = await jetstreamManager(mesh.inside);
    return (await streams.info(AUDIT_STREAM)).state.messages === 0;
  });
}

/** UNAVAILABLE is a true answer on a slow machine, and a host would ask again. */
function receipt(request_id: string, client = mesh.agent) {
  return eventually(async () => {
    const reply = await client.send('receipt', { request_id });
    return (reply.ok || reply.error.code !== 'UNAVAILABLE') && reply;
  });
}

describe('receipt', () => {
  it('finds each call the moment that it is answered', async () => {
    for (let output = 0; output < 20; output++) {
      const call = callRecord({ caller, output });
      await record([call]);
      expect(await receipt(call.request_id)).toMatchObject({ output: { outcome: 'ok', output } });
    }
  });

  it("treats another caller's id like an invented one, except for an admin", async () => {
    const call = callRecord();
    await record([call]);
    const invented = await receipt(uuid());
    expect(invented).toMatchObject({ error: { code: 'NOT_FOUND' } });
    expect({ ...(await receipt(call.request_id)), meta: invented.meta }).toEqual(invented);
    expect(await receipt(call.request_id, mesh.admin)).toMatchObject({ ok: true });
  });

  it('says NOT_FOUND while records keep coming', async () => {
    const done = new AbortController();
    const load = (async () => {
      while (!done.signal.aborted) await record([callRecord(), callRecord()]);
    })();
    const reply = await receipt(uuid()).finally(() => done.abort());
    await load;
    expect(reply).toMatchObject({ error: { code: 'NOT_FOUND' } });
  });

  it('gives the late outcome of a write, to a repeat of it too', async () => {
    const first = callRecord({ caller, outcome: 'OUTCOME_UNKNOWN' });
    const { request_id } = first;
    const repeat = callRecord({ caller, outcome: 'OUTCOME_UNKNOWN', repeat_of: request_id });
    await record([first, repeat]);
    expect(await receipt(request_id)).toMatchObject({ output: { outcome: 'OUTCOME_UNKNOWN' } });

    await record([callRecord({ caller, request_id, kind: 'late', output: 'paid' })]);
    for (const id of [request_id, repeat.request_id]) {
      expect(await receipt(id)).toMatchObject({ output: { output: 'paid', late: true } });
    }
  });

  it('is UNAVAILABLE while another replica holds the record, and found when that dies', async () => {
    const call = callRecord({ caller });
    await drained();
    await mesh.service('audit').stop();
    await record([call]);
    const consumer = await jetstream(mesh.inside).consumers.get(AUDIT_STREAM, INDEX_CONSUMER);
    const held = await eventually(() => consumer.next({ expires: 1000 }));
    const holding = setInterval(() => held.working(), 100);
    try {
      await mesh.service('audit').restart();
      const reply = await mesh.agent.send('receipt', { request_id: call.request_id });
      expect(reply).toMatchObject({ error: { code: 'UNAVAILABLE', retryable: true } });
      expect(await mesh.service('audit').metrics()).toContain('skillbus_audit_backlog_batches 1');
    } finally {
      clearInterval(holding);
    }
    expect(await receipt(call.request_id)).toMatchObject({ ok: true });
  });
});

describe('audit.query and audit.follow', () => {
  it('are not for agents', async () => {
    for (const operation of ['audit.query', 'audit.follow'] as const) {
      expect(await mesh.agent.send(operation, {})).toMatchObject({ error: { code: 'FORBIDDEN' } });
    }
  });

  it.each([
    ['audit.query', { since: 'yesterday' }, 'such as 2026-05-21'],
    ['audit.query', { since: '2026-02-30' }, 'such as 2026-05-21'],
    ['audit.query', { until: '2026-05-21T09:30' }, 'with its zone'],
    ['audit.query', { since: '2026-05-21', until: '2026-05-21' }, 'later than since'],
    ['audit.query', { input_hash: 'abc' }, '64 hex digits'],
    ['audit.query', { after: '7' }, 'Leave it out'],
    ['audit.follow', { after: '999999999' }, 'Leave it out'],
  ] as const)('%s refuses %j with a cure', async (operation, request, cure) => {
    const error = { code: 'BAD_REQUEST', message: expect.stringContaining(cure) };
    expect(await mesh.admin.send(operation, request)).toMatchObject({ error });
  });

  it('carry more than the broker can at once, with any text', async () => {
    const skill = 'large\0\ud800';
    const output = 'x'.repeat(3 * MEBIBYTE);
    const records = Array.from({ length: 4 }, () => callRecord({ skill, output }));
    for (const one of records) await record([one]);
    await drained();
    expect(idsOf(await search({ skill }))).toEqual(idsOf(records));
  });

  it('wait for a matching record, until the service stops', async () => {
    const request = { skill: 'followed', wait_ms: 30_000 };
    const { after } = await mesh.admin.request('audit.follow', request);
    const waiting = mesh.admin.request('audit.follow', { ...request, after });
    const call = callRecord({ skill: 'followed' });
    await record([callRecord()]);
    await record([call]);
    const update = await waiting;
    expect(update.records).toEqual([call]);

    const last = mesh.admin.request('audit.follow', { ...request, after: update.after });
    // Requests keep their order, so after this one the poll is known to have arrived.
    await mesh.admin.request('audit.follow', {});
    expect(await mesh.service('audit').stop()).toEqual({ code: 0, signal: null });
    expect((await last).records).toEqual([]);
    await mesh.service('audit').restart();
  });
});

describe('the index', () => {
  it('holds each record once, across two replicas, SIGKILL and repeated batches', async () => {
    const second = await mesh.add('audit');
    const batches = Array.from({ length: 30 }, () =>
      Array.from({ length: 100 }, () => callRecord({ skill: 'once' })),
    );
    for (const [index, batch] of [...batches, ...batches].entries()) {
      await record(batch);
      if (index === 20) await second.stop('SIGKILL');
    }
    await drained();
    expect(idsOf(await search({ skill: 'once' })).sort()).toEqual(idsOf(batches.flat()).sort());
  });

  it('goes past a batch that it cannot read, and denies none of its calls', async () => {
    const [hidden, plain] = [callRecord({ caller }), callRecord({ caller })];
    await record(JSON.stringify({ format: 2, records: [hidden] }));
    await record('not JSON');
    await record([plain]);
    await drained();
    expect(await receipt(plain.request_id)).toMatchObject({ ok: true });
    expect(await receipt(uuid())).toMatchObject({ error: { code: 'NOT_FOUND' } });
    expect(await mesh.agent.send('receipt', { request_id: hidden.request_id })).toMatchObject({
      error: { code: 'UNAVAILABLE' },
    });
    expect(await mesh.service('audit').metrics()).toContain('unreadable_batches_total 2');
  });

  it('goes on after the broker is killed, and after it loses the consumer', async () => {
    await mesh.brokers[0]!.restart('SIGKILL');
    await drained();
    await (await jetstreamManager(mesh.inside)).consumers.delete(AUDIT_STREAM, INDEX_CONSUMER);
    const call = callRecord({ caller });
    await record([call]);
    expect(await receipt(call.request_id)).toMatchObject({ ok: true });
  });

  onSqlite('keeps its files to its owner', async () => {
    for (const name of ['audit.db', 'audit.db-wal']) {
      expect((await stat(join(mesh.folder, name))).mode & 0o777).toBe(0o600);
    }
  });

  it('refuses the database of a newer release, and leaves it as it was', async () => {
    const { location, contents } = await newerDatabase();
    const before = await contents();
    const service = mesh.spawn('audit', { SKILLBUS_AUDIT_DATABASE: location });
    expect((await service.exited).code).not.toBe(0);
    expect(service.logs).toMatch(/SKILLBUS_AUDIT_DATABASE.*stored in format 99/);
    expect(await contents()).toEqual(before);
  });
});

describe('records past their retention', () => {
  it('stay until there is an archive, and are not denied once they are in it', async () => {
    const [old, recent] = [31, 29].map((days) =>
      callAt(Date.now() - days * DAY, { caller, skill: 'aged' }),
    ) as [CallRecord, CallRecord];
    // Its batch is set aside for the other record, and is read again at each start.
    await record(encodeBatch([JSON.stringify(old), '{"kind":"unknown"}']));
    await record([recent]);
    await drained();
    const audit = mesh.service('audit');
    await audit.restart();
    expect(await search({ skill: 'aged' })).toEqual([old, recent]);

    const folder = join(mesh.folder, 'archive');
    await audit.restart('SIGTERM', { SKILLBUS_AUDIT_ARCHIVE: folder });
    await eventually(async () => (await audit.metrics()).includes('records_archived_total 1'));
    const day = join(folder, old.at.slice(0, 10).replaceAll('-', '/'));
    const [name = ''] = await readdir(day);
    const line = gunzipSync(await readFile(join(day, name))).toString();
    expect(JSON.parse(line)).toEqual({ format: 1, ...old });

    await audit.restart('SIGTERM', { SKILLBUS_AUDIT_ARCHIVE: undefined });
    expect(await mesh.admin.request('audit.query', { skill: 'aged' })).toEqual({
      records: [recent],
      archived_through: old.at,
    });
    expect(await mesh.agent.send('receipt', { request_id: old.request_id })).toMatchObject({
      error: { code: 'UNAVAILABLE', retryable: false, message: expect.stringContaining('archive') },
    });
    expect(await receipt(uuid())).toMatchObject({ error: { code: 'NOT_FOUND' } });
  });
});

it('a router shows how full the stream is while no audit service runs', async () => {
  await mesh.service('audit').stop();
  // The chart gives every service the setting, and only the registry may act on it.
  const env = { SKILLBUS_AUDIT_STREAM_BYTES: String(2048 * MEBIBYTE) };
  const router = await mesh.add('router', env);
  await mesh.add('registry', env);
  const gauge = async (name: string): Promise<number> =>
    Number(new RegExp(`^skillbus_audit_${name} (.+)$`, 'm').exec(await router.metrics())?.[1]);
  await eventually(async () => (await gauge('stream_limit_bytes')) === 2048 * MEBIBYTE);

  await record([callRecord({ output: 'x'.repeat(5000) })]);
  await eventually(async () => (await gauge('lag_seconds')) > 0);
  expect(await gauge('backlog_bytes')).toBeGreaterThan(5000);
  await mesh.service('audit').restart();
  await eventually(async () => (await gauge('lag_seconds')) === 0);
});

async function newerDatabase(): Promise<{ location: string; contents: () => Promise<unknown> }> {
  const setUp = `create table audit_head (format integer, position bigint);
    insert into audit_head values (99, 0)`;
  if (TEST_POSTGRES) {
    const url = await newSchema(TEST_POSTGRES);
    await runSql(url, setUp);
    const all =
      'select tablename, format from pg_tables, audit_head where schemaname = current_schema';
    return { location: url, contents: () => runSql(url, all) };
  }
  const file = join(mesh.folder, 'newer.db');
  const database = new Sqlite(file);
  database.exec(`pragma journal_mode = wal; ${setUp}`);
  database.close();
  return { location: file, contents: () => readFile(file) };
}
