import { unwrap } from '#protocol';
import { type GatedUpstream, startGatedUpstream, visit } from '../../support/gated-upstream.js';
import { eventually, TestMesh } from '../../support/index.js';
import { repeat, skill } from '../../support/skill.js';
import { median, rounded } from '../calls/report.js';
import { millisecondsOf } from '../growth/figures.js';

const JOBS = 16;
const TARGET_SECONDS = 15;

const WRITE = {
  effect: 'write',
  input_schema: { n: 'integer' },
  variables: ['UPSTREAM'],
  timeout_ms: 120_000,
  concurrency: JOBS,
};

const workflowOf = (skill: string) => ({
  mode: 'job',
  effect: 'write',
  input_schema: WRITE.input_schema,
  steps: [{ skill, input: { n: '{{ input.n }}' } }],
});

const SKILLS = {
  ...skill('write', WRITE, visit('/held')),
  ...skill('repeatable_write', { ...WRITE, idempotent: true }, visit('/held')),
  ...skill('workflow', workflowOf('write')),
  ...skill('repeatable_workflow', workflowOf('repeatable_write')),
  ...skill('code', { ...WRITE, mode: 'job', idempotent: true }, visit('/held')),
};

/** A write that is not idempotent waits for a person once its executor is dead, so it has no time. */
const CASES = [
  { killed: 'router', skill: 'workflow' },
  { killed: 'router', skill: 'code' },
  { killed: 'executor', skill: 'repeatable_workflow' },
  { killed: 'executor', skill: 'code' },
] as const;

export async function measureTakeover(rounds: number): Promise<void> {
  const upstream = await startGatedUpstream();
  const env = { executor: { SKILLBUS_VAR_UPSTREAM: upstream.url } };
  const mesh = await TestMesh.start({ skills: SKILLS, env });
  try {
    const rows = [];
    for (const each of CASES) {
      const seconds = (await repeat(rounds, 1, () => killOnce(mesh, upstream, each))).flat();
      rows.push({
        ...each,
        'median, s': rounded(median(seconds)),
        'longest, s': rounded(Math.max(...seconds)),
        'target, s': TARGET_SECONDS,
      });
    }
    console.table(rows);
  } finally {
    await mesh.stop();
    await upstream.close();
  }
}

/** Gives each job's seconds from the kill until its caller has read its result. */
async function killOnce(
  mesh: TestMesh,
  upstream: GatedUpstream,
  { killed, skill }: (typeof CASES)[number],
): Promise<number[]> {
  const victim = mesh.replicas(killed).at(-1)!;
  const open = upstream.closeGate();
  const seen = upstream.requests.length;
  const jobs = await repeat(JOBS, JOBS, (n) => mesh.agent.start(skill, { n }));
  await eventually(() => upstream.requests.length === seen + JOBS);
  // Only now, so that every job is with the victim.
  await mesh.add(killed);

  await victim.stop('SIGKILL');
  open();
  return Promise.all(
    jobs.map(async (job) => (await millisecondsOf(async () => unwrap(await job.wait()))) / 1000),
  );
}
