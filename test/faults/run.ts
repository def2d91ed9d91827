import { randomInt } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { Command } from 'commander';
import type { CallRecord } from '#protocol';
import { wholeNumber } from '../../cli/src/arguments.js';
import { eventually, TestMesh } from '../support/index.js';
import { codeOf } from '../support/skill.js';
import { Callers, type Logged } from './callers.js';
import { type Check, check, checkHistory, groupBy } from './checks.js';
import { Injector } from './injector.js';
import { KINDS, scheduleFor } from './schedule.js';
import { READS, SKILLS, WRITES } from './skills.js';
import { Upstream } from './upstream.js';

const CALLERS = 24;
const CALM_MS = 1000;
const LONGEST_RUN_MS = 60 * 60_000;
/** A second is promised. The rest allows for a machine that runs nine servers and this load. */
const MAX_REVOCATION_LAG_MS = 3000;

const options = new Command('test:faults')
  .option('--seed <number>', 'repeats a schedule', wholeNumber(0, 2 ** 31), randomInt(2 ** 31))
  .option('--faults <count>', 'how many to inject', wholeNumber(1, 1000), KINDS.length)
  .option('--calls <count>', 'the fewest to make', wholeNumber(1, 10_000_000), 5000)
  .option('--without-idempotency', 'leave that stage out, to see the checks fail')
  .parse()
  .opts<{ seed: number; faults: number; calls: number; withoutIdempotency?: true }>();
const schedule = scheduleFor(options.seed, options.faults);
const startedAt = Date.now();
const seconds = () => Math.round((Date.now() - startedAt) / 1000);

console.log(`Seed ${options.seed}: ${schedule.length} faults, at least ${options.calls} calls.`);
setTimeout(() => {
  console.error('The run did not end within an hour.');
  process.exit(1);
}, LONGEST_RUN_MS).unref();

const upstream = new Upstream();
await upstream.become('well');
const patch = new URL('without-idempotency.js', import.meta.url);
const mesh = await TestMesh.start({
  brokers: 3,
  routers: 2,
  domains: ['default', 'default'],
  skills: SKILLS,
  env: {
    executor: { SKILLBUS_VAR_UPSTREAM: upstream.url },
    router: options.withoutIdempotency ? { NODE_OPTIONS: `--import ${patch.href}` } : {},
  },
});

try {
  const checks = await run();
  for (const { claim, examined, violations } of checks) {
    const verdict = violations.length === 0 ? 'ok  ' : 'FAIL';
    console.log(`${verdict} ${claim}: ${violations.length} violations in ${examined} cases`);
    for (const violation of violations.slice(0, 3)) console.log(`       ${violation}`);
  }
  const failed = checks.filter(({ violations }) => violations.length > 0).length;
  console.log(`${checks.length - failed} passed, ${failed} failed`);
  process.exitCode = failed === 0 ? 0 : 1;
} finally {
  await mesh.stop();
  await upstream.become('refusing');
}

async function run(): Promise<Check[]> {
  const clients = await Promise.all([1, 2, 3].map(() => mesh.clientFor({ unattended: true })));
  const callers = new Callers(mesh, clients, CALLERS);
  const injector = new Injector(mesh, upstream);
  let recovery: Check;
  try {
    for (const [index, fault] of schedule.entries()) {
      // The calls are spread over the faults, so that no fault meets an idle mesh.
      const due = (options.calls * (index + 1)) / schedule.length;
      await eventually(() => callers.log.length >= due, { timeoutMs: 300_000 });
      const { harm, target, lastsMs } = fault;
      console.log(
        `${seconds()} s, ${callers.log.length} calls: ${target}, ${harm} (${lastsMs} ms)`,
      );
      await injector.inject(fault);
      if (!fault.overlaps) await sleep(CALM_MS);
    }
    await injector.settle();
    recovery = await checkRecovery();
  } finally {
    await callers.stop();
  }

  summarise(callers.log, injector.revocationLagsMs);
  return [
    ...checkHistory({ calls: callers.log, ledger: upstream.ledger, records: await replyRecords() }),
    check(
      'a key revoked just after a broker node dies stops working on every router',
      injector.revocationLagsMs,
      (lag) =>
        lag > MAX_REVOCATION_LAG_MS && `not every router was seen to refuse it for ${lag} ms`,
    ),
    recovery,
  ];
}

async function checkRecovery(): Promise<Check> {
  const calmAt = Date.now();
  const isLive = async (skill: string) => {
    const { ok, meta } = await mesh.agent.invoke(skill, { id: `r${randomInt(2 ** 47)}` });
    return ok && meta.source === 'live';
  };
  const conditions = [
    ...[...READS, ...WRITES].map((skill) => ({ name: skill, holds: () => isLive(skill) })),
    ...mesh.services.map((service) => ({ name: service.name, holds: () => service.isReady() })),
    { name: 'publishing keys', holds: () => mesh.keyFor().then(Boolean) },
  ];
  const results = await Promise.all(
    conditions.map(({ name, holds }) =>
      eventually(holds, { timeoutMs: 60_000 }).then(
        () => false as const,
        () => `${name} did not recover`,
      ),
    ),
  );
  console.log(`Checked for recovery for ${Date.now() - calmAt} ms after the last fault ended.`);
  return check('the mesh recovers unaided', results, (result) => result);
}

async function replyRecords(): Promise<CallRecord[]> {
  // The audit service denies a call only once it has indexed everything before the question.
  const hasCaughtUp = async () => codeOf(await mesh.admin.send('receipt', { request_id: 'none' }));
  await eventually(async () => (await hasCaughtUp()) === 'NOT_FOUND', { timeoutMs: 120_000 });

  const records: CallRecord[] = [];
  let after: string | undefined;
  do {
    const page = await mesh.admin.request('audit.query', { kinds: ['reply'], limit: 1000, after });
    records.push(...(page.records as CallRecord[]));
    after = page.next;
  } while (after !== undefined);
  return records;
}

function summarise(log: Logged[], lagsMs: number[]): void {
  const describe = ({ write, reply }: Logged) => {
    const code = reply ? codeOf(reply) : 'no reply (plain client)';
    return `${write ? 'write' : 'read'} ${reply?.meta.degraded ? 'degraded' : code}`;
  };
  console.log(
    `${log.length} calls and ${upstream.ledger.length} applied writes in ${seconds()} s:`,
  );
  for (const [outcome, calls] of [...groupBy(log, describe)].sort(([a], [b]) =>
    a.localeCompare(b),
  )) {
    console.log(`  ${outcome}: ${calls.length}`);
  }
  const unrecorded = log.filter(
    ({ reply }) => reply?.meta.request_id && reply.meta.recorded === false,
  );
  console.log(`Errors marked as not recorded in time: ${unrecorded.length}`);
  console.log(`A revoked key last worked after (ms): ${lagsMs.join(', ')}`);
}
