import { setTimeout as sleep } from 'node:timers/promises';
import pidusage from 'pidusage';
import { censusOf, WITH_CENSUS } from '../../support/census.js';
import { eventually, TestMesh } from '../../support/index.js';
import { codeOf, repeat, skill } from '../../support/skill.js';
import { untilIndexed } from '../calls/mesh.js';
import { rounded } from '../calls/report.js';
import { residentMegabytes, say } from '../growth/figures.js';

const WIDTH = 64;
/** These end at once. They make the router compile its code and fill its caches. */
const WARM_UP_JOBS = 2000;
const SCRAPE_INTERVAL_MS = 15_000;
const WAITING = /^skillbus_jobs\{.*state="waiting".*\} (\d+)$/m;

const SKILLS = {
  ...skill('note', {}, '() => 1'),
  ...skill('remind', {
    mode: 'job',
    input_schema: { sleeps: 'boolean' },
    steps: [{ id: 'night', if: 'input.sleeps', sleep: '24h' }, { skill: 'note' }],
  }),
};

/** Compares an idle mesh with itself: with no jobs, and with many that sleep. */
export async function measureWaiting(jobs: number, seconds: number): Promise<void> {
  const mesh = await TestMesh.start({ skills: SKILLS, env: { router: WITH_CENSUS } });
  try {
    await repeat(WARM_UP_JOBS, WIDTH, () => start(mesh, false));
    const rows = { 'no jobs': await watchIdle(mesh, seconds) };

    say(`Starting ${jobs} jobs.`);
    await repeat(jobs, WIDTH, () => start(mesh, true));
    const router = mesh.service('router');
    const allWait = async () => Number(WAITING.exec(await router.metrics())?.[1]) === jobs;
    await eventually(allWait, { timeoutMs: 600_000, intervalMs: 1000 });
    const waiting = await watchIdle(mesh, seconds);

    // A router that has been busy is slow to give memory back, so a new one is watched too.
    await router.restart();
    await eventually(allWait, { intervalMs: 1000 });
    const restarted = await watchIdle(mesh, seconds);
    console.table({ ...rows, [`${jobs} waiting`]: waiting, 'and a new router': restarted });
  } finally {
    await mesh.stop();
  }
}

async function start(mesh: TestMesh, sleeps: boolean): Promise<void> {
  const reply = await mesh.agent.invoke('remind', { sleeps }, sleeps ? { waitMs: 0 } : {});
  // The queue is bounded, and jobs are accepted faster than they are put to sleep.
  if (codeOf(reply) === 'OVERLOADED') return sleep(1000).then(() => start(mesh, sleeps));
  if (codeOf(reply) !== (sleeps ? 'JOB_RUNNING' : 'ok')) throw new Error(JSON.stringify(reply));
}

/** Nothing happens meanwhile, except that the router's metrics are scraped. */
async function watchIdle(mesh: TestMesh, seconds: number): Promise<object> {
  const [router, broker] = [mesh.service('router'), mesh.brokers[0]!];
  await untilIndexed(mesh);
  const { heap } = await censusOf(router);

  const cpuMsOf = async ({ pid }: { pid: number }) => (await pidusage(pid)).ctime;
  const before = { router: await cpuMsOf(router), broker: await cpuMsOf(broker) };
  const began = performance.now();
  for (let leftMs = seconds * 1000; leftMs > 0; leftMs -= SCRAPE_INTERVAL_MS) {
    await router.metrics();
    await sleep(Math.min(leftMs, SCRAPE_INTERVAL_MS));
  }
  const percentOfCore = (ms: number) => rounded((100 * ms) / (performance.now() - began));
  return {
    'router heap, MB': rounded(heap / 1e6),
    'router resident, MB': rounded(await residentMegabytes(router)),
    'router CPU, %': percentOfCore((await cpuMsOf(router)) - before.router),
    'broker resident, MB': rounded(await residentMegabytes(broker)),
    'broker CPU, %': percentOfCore((await cpuMsOf(broker)) - before.broker),
  };
}
