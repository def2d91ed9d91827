import { randomInt } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { Command, Option } from 'commander';
import { type CallRecord, MEBIBYTE } from '#protocol';
import { wholeNumber } from '../../cli/src/arguments.js';
import { eventually, TestMesh } from '../support/index.js';
import { codeOf } from '../support/skill.js';
import { startCallers } from './callers/index.js';
import type { Logged } from './callers/load.js';
import { type Check, check, checkHistory, groupBy } from './checks.js';
import { clock } from './clock.js';
import { Injector } from './injector.js';
import { LeakSearch } from './leaks.js';
import { type Safeguard, SAFEGUARDS, without } from './safeguards.js';
import { HARMS, type Kind, KINDS, scheduleFor } from './schedule.js';
import { READS, SKILLS, WRITES } from './skills.js';
import { Upstream } from './upstream.js';
import { Bookings } from './workflows/bookings.js';
import { plansFor } from './workflows/plans.js';
import { WORKFLOW_SKILLS } from './workflows/skills.js';
import { Workflows } from './workflows/workflows.js';

/** Before the first fault, so that every run has a stretch in which only the noisy caller disturbs. */
const CALLS_BESIDE_NOISE = 20;
const CALM_MS = 1000;
const LONGEST_RUN_MS = 60 * 60_000;
/** A second is promised. The rest allows for a machine that runs eleven servers and this load. */
const MAX_REVOCATION_LAG_MS = 3000;

interface Options {
  seed: number;
  faults: number;
  harms: Kind['harm'][];
  overlap?: true;
  calls: number;
  rest: number;
  workflows: number;
  without?: Safeguard;
}

const options = new Command('test:faults')
  .option('--seed <number>', 'repeats a schedule', wholeNumber(0, 2 ** 31), randomInt(2 ** 31))
  .option('--faults <count>', 'how many to inject', wholeNumber(1, 1000), KINDS.length)
  .addOption(new Option('--harms <kinds...>', 'only these').choices(HARMS).default(HARMS, 'all'))
  .option('--overlap', 'begin every fault before the last has ended, and not one in three')
  .option('--calls <count>', 'the fewest to make', wholeNumber(1, 10_000_000), 5000)
  .option(
    '--rest <ms>',
    'after each turn of a caller, to leave CPU for workflows',
    wholeNumber(0, 10_000),
    0,
  )
  .option('--workflows <count>', 'how many to run', wholeNumber(0, 1_000_000), 400)
  .addOption(
    new Option('--without <safeguard>', 'leave it out, to see the checks fail').choices(SAFEGUARDS),
  )
  .parse()
  .opts<Options>();
const schedule = scheduleFor(options.seed, options.faults, options.harms).map((fault) => ({
  ...fault,
  overlaps: options.overlap ?? fault.overlaps,
}));
const plans = plansFor(options.seed, options.workflows);

console.log(
  `Seed ${options.seed}: ${schedule.length} faults, ${plans.length} workflows, at least ${options.calls} calls.`,
);
setTimeout(() => {
  console.error('The run did not end within an hour.');
  process.exit(1);
}, LONGEST_RUN_MS).unref();

const bookings = new Bookings(plans);
const upstream = new Upstream(bookings);
await upstream.start();
const mesh = await TestMesh.start({
  brokers: 3,
  routers: 2,
  gateway: true,
  domains: ['default', 'default'],
  skills: { ...SKILLS, ...WORKFLOW_SKILLS },
  env: {
    executor: {
      SKILLBUS_VAR_UPSTREAM: upstream.url,
      SKILLBUS_VAR_STEADY_UPSTREAM: upstream.steadyUrl,
      ...without(options.without),
    },
    router: without(options.without),
  },
});

try {
  const checks = await run();
  for (const { claim, examined, violations } of checks) {
    const verdict = hasPassed({ claim, examined, violations }) ? 'ok  ' : 'FAIL';
    console.log(`${verdict} ${claim}: ${violations.length} violations in ${examined} cases`);
    for (const violation of violations.slice(0, 10)) console.log(`       ${violation}`);
  }
  const failed = checks.filter((each) => !hasPassed(each)).length;
  console.log(`${checks.length - failed} passed, ${failed} failed`);
  process.exitCode = failed === 0 ? 0 : 1;
} finally {
  await mesh.stop();
  await upstream.stop();
}

/** A check with no cases has shown nothing, which only a schedule shorter than the deck excuses. */
function hasPassed({ examined, violations }: Check): boolean {
  return violations.length === 0 && (examined > 0 || schedule.length < KINDS.length);
}

async function run(): Promise<Check[]> {
  await mesh.add('gateway');
  const injector = new Injector(mesh, upstream);
  const leaks = new LeakSearch(mesh);
  const workflows = await Workflows.prepare(mesh, plans, bookings.ledger);
  const callers = await startCallers(mesh, () => injector.isCalm);
  const { log } = callers.load;
  let recovery: Check;
  try {
    await eventually(() => log.filter((call) => call.besideNoise).length >= CALLS_BESIDE_NOISE);
    callers.load.restMs = options.rest;
    for (const [index, fault] of schedule.entries()) {
      // Calls and workflows are spread over the faults, so that no fault meets an idle mesh.
      const share = (index + 1) / schedule.length;
      await eventually(() => log.length >= options.calls * share, { timeoutMs: 300_000 });
      await workflows.startUpTo(share, 2 * CALM_MS);
      if (!schedule[index - 1]?.overlaps) await sleep(CALM_MS);
      const { harm, target, lastsMs } = fault;
      const load = `${log.length} calls, ${workflows.underWay} workflows under way`;
      console.log(`${clock()}, ${load}: ${target}, ${harm} (${lastsMs} ms)`);
      await injector.inject(fault);
      leaks.searchLogsAndBrokers();
    }
    await injector.settle();
    recovery = await checkRecovery();
  } catch (error) {
    for (const { name, crashes } of mesh.services)
      for (const output of crashes) console.error(`${name} crashed:\n${output}`);
    throw error;
  } finally {
    await callers.stop();
  }

  summarise(log, injector.revocationLagsMs);
  await workflows.finish();
  const records = await replyRecords();
  return [
    ...checkHistory({ calls: log, ledger: upstream.ledger, records }),
    ...workflows.check(records),
    check(
      'a key revoked just after a broker node dies stops working on every router',
      injector.revocationLagsMs,
      (lag) =>
        lag > MAX_REVOCATION_LAG_MS && `not every router was seen to refuse it for ${lag} ms`,
    ),
    check(
      'no service crashes',
      mesh.services,
      ({ name, crashes }) => crashes.length > 0 && `${name}: ${crashes.join('\n')}`,
    ),
    await leaks.finish(),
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

/** A long run on a busy machine leaves a backlog. It may take its time, but it must keep shrinking. */
async function untilIndexed(): Promise<void> {
  let left = Infinity;
  while (left > 0) {
    left = await eventually(
      async () => {
        const bytes = (await mesh.admin.request('status', {})).audit_stream?.backlog_bytes;
        return bytes !== undefined && bytes <= Math.max(0, left - MEBIBYTE) && bytes;
      },
      { timeoutMs: 120_000, intervalMs: 500 },
    );
    console.log(`${clock()}: ${left} bytes of audit records wait to be indexed.`);
  }
}

async function replyRecords(): Promise<CallRecord[]> {
  await untilIndexed();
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
    const code = reply ? codeOf(reply) : 'no reply';
    return `${write ? 'write' : 'read'} ${reply?.meta.degraded ? 'degraded' : code}`;
  };
  console.log(`${log.length} calls and ${upstream.ledger.length} applied writes in ${clock()}:`);
  for (const [outcome, calls] of [...groupBy(log, describe)].sort(([a], [b]) =>
    a.localeCompare(b),
  )) {
    console.log(`  ${outcome}: ${calls.length}`);
  }
  for (const [door, calls] of groupBy(
    log.filter((call) => call.door),
    (call) => call.door!,
  )) {
    const givenUp = calls.filter(({ reply }) => !reply).length;
    const repeats = calls.filter(({ reply }) => reply?.meta.deduplicated).length;
    console.log(
      `  ${door}: ${calls.length} writes, ${givenUp} given up, ${repeats} told as repeats`,
    );
  }
  const unrecorded = log.filter(
    ({ reply }) => reply?.meta.request_id && reply.meta.recorded === false,
  );
  console.log(`Errors marked as not recorded in time: ${unrecorded.length}`);
  console.log(`A revoked key last worked after (ms): ${lagsMs.join(', ')}`);
}
