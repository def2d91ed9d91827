import { setTimeout as sleep } from 'node:timers/promises';
import { type ServiceProcess, TestMesh } from '../support/index.js';
import { codeOf, skill } from '../support/skill.js';

const SLOTS = 4;
const WORK_MS = 100;
const CAPACITY = (SLOTS * 1000) / WORK_MS;
const INPUT = { padding: 'x'.repeat(10_000) };

interface Sample {
  code: string;
  ms: number;
}

const mesh = await TestMesh.start({
  skills: skill('slow', { concurrency: SLOTS, timeout_ms: 1000 }, `() => sleep(${WORK_MS}, 1)`),
});

try {
  await offer(CAPACITY / 2, 3);
  const rows = [await measure(1, 10), await measure(2, 10)];
  for (let round = 0; round < 6; round++) rows.push(await measure(10, 15));
  console.table(rows);

  const peak = Math.max(...rows.map((row) => row['ok/s']));
  const worst = Math.min(...rows.filter((row) => row.load === 10).map((row) => row['ok/s']));
  console.log(
    `At ten times capacity, useful throughput was at least ${percent(worst / peak)} of its peak.`,
  );
} finally {
  await mesh.stop();
}

async function measure(load: number, seconds: number) {
  const started = performance.now();
  const samples = await offer(load * CAPACITY, seconds);
  const elapsed = (performance.now() - started) / 1000;
  const timesOf = (code: string) =>
    samples.filter((each) => each.code === code).map(({ ms }) => ms);
  const refusals = timesOf('OVERLOADED').sort((a, b) => a - b);
  const ok = timesOf('ok').length;
  return {
    load,
    'ok/s': Math.round((ok / elapsed) * 10) / 10,
    refused: refusals.length,
    other: samples.length - ok - refusals.length,
    'refusal p50 ms': Math.round(refusals[Math.floor(refusals.length * 0.5)] ?? 0),
    'refusal p99 ms': Math.round(refusals[Math.floor(refusals.length * 0.99)] ?? 0),
    'router MB': await residentMegabytes(mesh.service('router')),
    'executor MB': await residentMegabytes(mesh.service('executor')),
  };
}

/** Calls arrive at a fixed rate, whether or not earlier ones have been answered. */
async function offer(perSecond: number, seconds: number): Promise<Sample[]> {
  const started = performance.now();
  const calls: Promise<Sample>[] = [];
  while (calls.length < perSecond * seconds) {
    const wait = started + (calls.length * 1000) / perSecond - performance.now();
    if (wait > 0) await sleep(wait);
    const sent = performance.now();
    const reply = mesh.agent.invoke('slow', INPUT);
    calls.push(reply.then((each) => ({ code: codeOf(each), ms: performance.now() - sent })));
  }
  return Promise.all(calls);
}

async function residentMegabytes(service: ServiceProcess): Promise<number> {
  const bytes = /^process_resident_memory_bytes (\d+)/m.exec(await service.metrics())?.[1];
  return Math.round(Number(bytes) / 2 ** 20);
}

function percent(share: number): string {
  return `${Math.round(share * 100)}%`;
}
