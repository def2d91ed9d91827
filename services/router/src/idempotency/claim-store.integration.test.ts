import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { Kvm } from '@nats-io/kv';
import { pino } from 'pino';
import { Broker, sha256, Storage } from '#service-kit';
import {
  BrokerNode,
  eventually,
  removeFolder,
  temporaryFolder,
} from '../../../../test/support/index.js';
import { refusal } from '../call/outcome.js';
import { RouterConfig } from '../router.config.js';
import { ClaimBuckets } from '../storage/claim-buckets.js';
import { ClaimStore } from './claim-store.js';
import type { RunningClaim } from './claim.js';

const BUCKET = 'skillbus_writes';
const STREAM = `KV_${BUCKET}`;
const WAIT_MS = 30_000;
const logger = pino({ level: 'silent' });

let folder: string;
let node: BrokerNode;
const connections: Broker[] = [];
let storage: Storage;
let claims: ClaimStore;

async function newRouter(): Promise<{ storage: Storage; claims: ClaimStore }> {
  const config = new RouterConfig({ SKILLBUS_NATS_URL: node.url });
  const broker = await Broker.connect('router', config, logger);
  connections.push(broker);
  const storage = new Storage(broker, config);
  const buckets = new ClaimBuckets(storage, config);
  await buckets.onModuleInit();
  return { storage, claims: new ClaimStore(buckets, logger, storage) };
}

beforeAll(async () => {
  folder = await temporaryFolder();
  node = (await BrokerNode.startAll(folder, 1))[0]!;
  ({ storage, claims } = await newRouter());
});

afterAll(async () => {
  for (const broker of connections) await broker.close();
  await node.stop();
  await removeFolder(folder);
});

const newId = () => sha256(randomUUID());
const newIds = (length = 30) => Array.from({ length }, newId);

function claimBy(caller: string): RunningClaim {
  const origin = { request_id: randomUUID(), version: '1.0.0', fingerprint: 'f', caller };
  return { state: 'running', origin, input_hash: 'h', expires_at: Date.now() + WAIT_MS };
}

/** Whether a new request gets the key, and so would run its write. */
async function wins(id: string, caller: string = randomUUID(), store = claims): Promise<boolean> {
  const mine = claimBy(caller);
  const holder = await store.take(id, mine, WAIT_MS);
  return holder!.claim.origin.request_id === mine.origin.request_id;
}

const winsOf = (ids: string[]) => Promise.all(ids.map((id) => wins(id)));

/** The atomic batches that stored these entries. One that was stored alone has an empty id. */
async function batchesOf(ids: string[]): Promise<string[]> {
  const { streams } = await storage.manager();
  const messages = await Promise.all(
    ids.map((id) => streams.getMessage(STREAM, { last_by_subj: `$KV.${BUCKET}.of1.${id}` })),
  );
  return [...new Set(messages.map((message) => message!.header.get('Nats-Batch-Id')))];
}

const ONE_BATCH = [expect.stringMatching(/./)];
const ALONE = [''];

describe('claims that are taken together', () => {
  test('share one commit, and so do their outcomes', async () => {
    const ids = newIds();
    const taken = await Promise.all(ids.map((id) => claims.take(id, claimBy('a'), WAIT_MS)));
    expect(await batchesOf(ids)).toEqual(ONE_BATCH);
    expect(await Promise.all(ids.map((id) => claims.read(id)))).toMatchObject(taken);

    const declined = (message: string) => ({
      ...refusal('SKILL_FAILED', message),
      ran: 'yes' as const,
    });
    await Promise.all(ids.map((id, index) => claims.conclude(id, taken[index]!, declined(id))));
    expect(await batchesOf(ids)).toEqual(ONE_BATCH);
    expect(await Promise.all(ids.map((id) => claims.read(id)))).toMatchObject(
      ids.map((message) => ({ claim: { result: { error: { message } } } })),
    );
  });

  test('go alone while they are few', async () => {
    const ids = newIds(3);
    expect(await winsOf(ids)).not.toContain(false);
    expect(await batchesOf(ids)).toEqual(ALONE);
  });

  test('are all given but for the one whose key is taken', async () => {
    const ids = newIds();
    await wins(ids[7]!);
    expect(await winsOf(ids)).toEqual(ids.map((_, index) => index !== 7));
  });

  test('give a key that is among them twice only once', async () => {
    const ids = newIds();
    const won = await winsOf([...ids, ids[0]!]);
    expect(won).toEqual([...ids.map(() => true), false]);
  });

  test('still share a commit beside a caller who repeats its keys', async () => {
    const repeated = newId();
    await wins(repeated, 'noisy');

    await eventually(async () => {
      const ids = newIds();
      const [again, others] = await Promise.all([wins(repeated, 'noisy'), winsOf(ids)]);
      expect([again, others.includes(false)]).toEqual([false, false]);
      expect(await batchesOf(ids)).toEqual(ONE_BATCH);
      return true;
    });
  });

  test('are found to be their own after the acknowledgement was lost', async () => {
    const ids = newIds();
    node.pause();
    const winning = winsOf(ids);
    // The batch is sent before the second of these, and so has timed out before it.
    const unanswered = () => expect(storage.append('nowhere', 'id', '')).rejects.toThrow();
    await unanswered()
      .then(unanswered)
      .finally(() => node.resume());

    expect(await winning).not.toContain(false);
    expect(await winsOf(ids)).not.toContain(true);
  });

  test('go one by one into a bucket that allows no batches', async () => {
    const { streams } = await storage.manager();
    await streams.update(STREAM, { allow_atomic: false });
    const ids = newIds();
    const won = await winsOf(ids).finally(() => streams.update(STREAM, { allow_atomic: true }));
    expect(won).not.toContain(false);
    expect(await batchesOf(ids)).toEqual(ALONE);
  });
});

test('each key has one winner among routers that batch and one that does not', async () => {
  const other = await newRouter();
  const bucket = await new Kvm((await newRouter()).storage.client).open(BUCKET);
  const winsAlone = (id: string) =>
    bucket.create(`of1.${id}`, JSON.stringify({ format: 1, ...claimBy('a') })).then(
      () => true,
      () => false,
    );

  for (let round = 0; round < 5; round++) {
    const results = newIds().map((id, index) =>
      Promise.all([
        wins(id),
        index % 2 === 0 && wins(id, randomUUID(), other.claims),
        index < round && winsAlone(id),
      ]),
    );
    for (const won of await Promise.all(results)) expect(won.filter(Boolean)).toHaveLength(1);
  }
});
