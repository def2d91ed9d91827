import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it } from 'vitest';
import { pino } from 'pino';
import { type AuditRecord, MEBIBYTE } from '#protocol';
import { Broker, ServiceConfig, Storage } from '#service-kit';
import { BrokerNode, removeFolder, temporaryFolder } from '../../../../test/support/index.js';
import { decodeBatch } from './audit-batch.js';
import { AuditLog, type NewRecord } from './audit-log.js';
import { AUDIT_STREAM, ensureAuditStream, growAuditStream } from './audit-stream.js';
import { type Notice, NOTICE_FORMAT, NOTICE_STREAM } from './notice-stream.js';
import { Notices } from './notices.js';

const logger = pino({ level: 'silent' });
let folder: string;
let node: BrokerNode;
let broker: Broker;
let storage: Storage;

beforeAll(async () => {
  folder = await temporaryFolder();
  node = (await BrokerNode.startAll(folder, 1))[0]!;
  const config = new ServiceConfig({ SKILLBUS_NATS_URL: node.url });
  broker = await Broker.connect('audit', config, logger);
  storage = new Storage(broker, config);
});

afterAll(async () => {
  await broker.close();
  await node.stop();
  await removeFolder(folder);
});

async function messagesIn(stream: string): Promise<string[]> {
  const { streams } = await storage.manager();
  const { state } = await streams.info(stream);
  const texts: string[] = [];
  for (let seq = state.first_seq; seq <= state.last_seq; seq++) {
    texts.push((await streams.getMessage(stream, { seq }))!.string());
  }
  return texts;
}

describe('AuditLog', () => {
  let log: AuditLog;
  const record = (action: string): NewRecord => ({
    kind: 'admin',
    request_id: 'r',
    action,
    details: {},
  });
  const stored = async () =>
    (await messagesIn(AUDIT_STREAM)).map((text) =>
      decodeBatch(Buffer.from(text)).map((line) => JSON.parse(line.toString()) as AuditRecord),
    );

  beforeEach(async () => {
    log = new AuditLog(storage, logger, new ServiceConfig());
    await log.onModuleInit();
    await (await storage.manager()).streams.purge(AUDIT_STREAM);
  });

  afterEach(() => log.onApplicationShutdown());

  it('stores records that come together as one batch, with their text intact', async () => {
    const records = ['$& []', '\0\ud800', '订单\n'].map(record);
    await Promise.all(records.map((one) => log.append(one)));
    const batches = await stored();
    expect(batches).toMatchObject([records]);
    expect(new Set(batches.flat().map(({ id }) => id)).size).toBe(3);
  });

  it('waits out a broker that is killed, and loses nothing', async () => {
    await log.append(record('before'));
    await node.stop('SIGKILL');
    await Promise.all([log.append(record('during')), node.restart()]);
    expect(await stored()).toMatchObject([[record('before')], [record('during')]]);
  });

  it('is refused by a full stream, which keeps what it has', async () => {
    await log.append(record('kept'));
    await (await storage.manager()).streams.update(AUDIT_STREAM, { max_bytes: 1000 });
    await expect(log.append(record('x'.repeat(700)))).rejects.toThrow('maximum bytes');
    expect(await stored()).toMatchObject([[record('kept')]]);
  });
});

describe("the audit stream's size", () => {
  async function sizeAfter(auditStreamBytes?: number): Promise<number> {
    await ensureAuditStream(storage, { auditStreamBytes });
    await growAuditStream(storage, { auditStreamBytes, auditPartitions: 1 });
    return (await (await storage.manager()).streams.info(AUDIT_STREAM)).config.max_bytes;
  }

  it('starts as it is set, grows with the setting, and never shrinks', async () => {
    await sizeAfter();
    await (await storage.manager()).streams.delete(AUDIT_STREAM);
    expect(await sizeAfter(20 * MEBIBYTE)).toBe(20 * MEBIBYTE);
    expect(await sizeAfter()).toBe(20 * MEBIBYTE);
    expect(await sizeAfter(30 * MEBIBYTE)).toBe(30 * MEBIBYTE);
    expect(await sizeAfter(20 * MEBIBYTE)).toBe(30 * MEBIBYTE);
  });

  it('is refused by name when the broker has no room', async () => {
    await sizeAfter();
    await expect(sizeAfter(2 ** 52)).rejects.toThrow('no room for SKILLBUS_AUDIT_STREAM_BYTES');
  });
});

describe('Notices', () => {
  const notice: Notice = {
    id: 'n1',
    type: 'test',
    at: '2026-05-21T09:30:00Z',
    summary: 'Hi',
    data: {},
  };
  let notices: Notices;

  beforeAll(async () => {
    notices = new Notices(storage);
    await notices.onModuleInit();
  });

  it('keeps one notice for each id', async () => {
    const other = { ...notice, id: 'n2' };
    for (const one of [notice, other, notice]) await notices.send(one);
    const stored = await messagesIn(NOTICE_STREAM);
    expect(stored.map((text) => NOTICE_FORMAT.decode(text))).toEqual([notice, other]);
  });

  it('refuses an id that cannot be signed, and a notice that is too large', async () => {
    await expect(notices.send({ ...notice, id: 'a.b' })).rejects.toThrow("A notice's id must");
    const large = { ...notice, id: 'n3', summary: 'x'.repeat(20_000) };
    await expect(notices.send(large)).rejects.toThrow('exceeds maximum');
  });
});
