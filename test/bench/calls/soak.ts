// Full load for a long time, to see whether any process grows.
import { Command } from 'commander';
import { wholeNumber } from '../../../cli/src/arguments.js';
import { callingSkill, startMesh } from './mesh.js';
import { byProcess, printMachine } from './report.js';
import type { Sample } from './system.js';
import { FULL_LOAD, SMALL_BYTES } from './trials.js';
import { Worker } from './worker.js';
import { READ, WRITE } from './workload.js';

const PARTS = 5;
const SAMPLES_IN_A_PART = 8;
const WRITES = { pace: { perSecond: 20 }, inputBytes: SMALL_BYTES };

const { minutes } = new Command('soak')
  .option('--minutes <count>', 'how long it runs', wholeNumber(1, 1440), 20)
  .parse()
  .opts<{ minutes: number }>();

const mesh = await startMesh();
try {
  printMachine();
  const [reads, writes] = await Promise.all([
    callingSkill(mesh, 'typescriptClient', READ),
    callingSkill(mesh, 'typescriptClient', WRITE),
  ]);
  const seconds = (minutes * 60) / PARTS / SAMPLES_IN_A_PART;
  const rows: Record<string, object> = {};
  for (let part = 1; part <= PARTS; part++) {
    const samples: Sample[] = [];
    while (samples.length < SAMPLES_IN_A_PART) {
      const writing = writes.measure({ ...WRITES, seconds });
      const reading = reads.measure({ ...FULL_LOAD, seconds });
      const [sample, { failed }] = await Promise.all([reading, writing]);
      if (failed > 0) throw new Error(`${failed} writes failed.`);
      samples.push(sample);
    }
    rows[`to minute ${(minutes * part) / PARTS}`] = summaryOf(samples);
  }
  console.log('Reads served, the longest wait for the index, and median resident memory (MB)');
  console.table(rows);
} finally {
  Worker.stopAll();
  await mesh.stop();
}

function summaryOf(samples: Sample[]): object {
  return {
    reads: samples.reduce((sum, { calls }) => sum + calls, 0),
    'index ms': Math.round(Math.max(...samples.map(({ afterworkMs }) => afterworkMs))),
    ...byProcess(samples, ({ residentMb }) => residentMb),
  };
}
