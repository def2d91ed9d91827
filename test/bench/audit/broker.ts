import { randomUUID } from 'node:crypto';
import { pino } from 'pino';
import { OPERATOR } from '#broker-accounts';
import { auditSubjectOf } from '#mesh-state';
import { Broker, sha256, Storage } from '#service-kit';
import { batchOf } from '../../../services/audit/src/testing/records.js';
import { Payload } from '../../../services/router/src/payload.js';
import { ClaimStore } from '../../../services/router/src/idempotency/claim-store.js';
import type { RunningClaim } from '../../../services/router/src/idempotency/claim.js';
import { RouterConfig } from '../../../services/router/src/router.config.js';
import { ClaimBuckets } from '../../../services/router/src/storage/claim-buckets.js';
import { TestMesh } from '../../support/index.js';
import { uniformCalls } from './traffic.js';

const SECONDS = 3;
/** So that the fastest disk does not fill the stream. */
const MOST_BYTES = 400e6;
const logger = pino({ level: 'silent' });

/** What JetStream takes on a broker of its own that syncs every write, as Skillbus sets it up. */
export async function measureBroker(): Promise<object[]> {
  const rows = [];
  for (const [nodes, partitions] of [
    [1, 1],
    [1, 4],
    [3, 1],
  ] as const) {
    const all = {
      SKILLBUS_AUDIT_PARTITIONS: String(partitions),
      SKILLBUS_WRITE_PARTITIONS: String(partitions),
    };
    const mesh = await TestMesh.start({ brokers: nodes, audit: false, env: { all } });
    try {
      rows.push({ nodes, partitions, ...(await measure(mesh, partitions)) });
    } finally {
      await mesh.stop();
    }
  }
  return rows;
}

async function measure(mesh: TestMesh, partitions: number): Promise<object> {
  const config = new RouterConfig({
    SKILLBUS_NATS_URL: mesh.natsUrl,
    SKILLBUS_NATS_USER: OPERATOR,
    SKILLBUS_NATS_PASSWORD: mesh.passwords[OPERATOR],
  });
  const broker = await Broker.connect('router', config, logger);
  try {
    const storage = new Storage(broker, config);
    const buckets = new ClaimBuckets(storage, config);
    await buckets.onModuleInit();
    const claims = new ClaimStore(buckets, logger, storage);
    return {
      'writes/s': await rateOf(64, Infinity, () => claimAndSettle(claims)),
      'records/s, by 35': await recordRate(storage, partitions, 35),
      'records/s, by 1,000': await recordRate(storage, partitions, 1000),
    };
  } finally {
    await broker.close();
  }
}

async function claimAndSettle(claims: ClaimStore): Promise<void> {
  const request_id = randomUUID();
  const id = sha256(request_id);
  const origin = { request_id, version: '1.0.0', fingerprint: id };
  const claim: RunningClaim = { state: 'running', origin, input_hash: id, expires_at: Date.now() };
  const taken = await claims.take(id, claim, 10_000);
  if (!taken) throw new Error('A claim was not taken in time.');
  const outcome = { ok: true, output: new Payload({ paid: true }), source: 'live' } as const;
  await claims.conclude(id, taken, outcome);
}

async function recordRate(storage: Storage, partitions: number, length: number): Promise<number> {
  const calls = uniformCalls();
  const batch = batchOf(Array.from({ length }, () => calls(Date.now())).flat());
  const batches = await rateOf(16, MOST_BYTES / batch.length, (count) => {
    const options = { msgID: randomUUID(), timeout: 30_000 };
    return storage.client.publish(auditSubjectOf(count % partitions), batch, options);
  });
  return batches * length;
}

async function rateOf(
  inFlight: number,
  most: number,
  work: (count: number) => Promise<unknown>,
): Promise<number> {
  const started = performance.now();
  const seconds = (): number => (performance.now() - started) / 1000;
  let count = 0;
  const loops = Array.from({ length: inFlight }, async () => {
    while (seconds() < SECONDS && count < most) await work(count++);
  });
  await Promise.all(loops);
  return Math.round(count / seconds());
}
