import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import type { JobHandle } from '#client';
import type { JobProgress } from '#protocol';
import { runImport } from '../authoring/import/run.js';
import { eventually, removeFolder, ROOT, temporaryFolder, TestMesh } from '../support/index.js';
import { type MockUpstream, startUpstream } from '../support/mock-upstream.js';
import { codeOf } from '../support/skill.js';
import { LANGUAGES, SKILLS } from './handler-skills.js';
import { startTaskServer, textResult } from './task-server.js';

const EVERYTHING = join(ROOT, 'node_modules/@modelcontextprotocol/server-everything/dist/index.js');

let mesh: TestMesh;
let skillsDir: string;
let upstream: MockUpstream;
let studio: Awaited<ReturnType<typeof startTaskServer>>;
const released = new Set<string>();

beforeAll(async () => {
  studio = await startTaskServer();
  upstream = await startUpstream(async ({ url }) => {
    const id = /^\/hold\/(.*)/.exec(url)?.[1];
    if (id) await eventually(() => released.has(id), { timeoutMs: 120_000 });
    return {};
  });
  skillsDir = await temporaryFolder(SKILLS);
  const everything = { command: process.execPath, args: [EVERYTHING] };
  const tool = ['--tool', 'simulate-research-query'];
  await runImport('mcp', skillsDir, 'everything', ...tool, '--', everything.command, EVERYTHING);
  const executor = {
    SKILLBUS_VAR_UPSTREAM: upstream.url,
    SKILLBUS_VAR_STUDIO: studio.url,
    SKILLBUS_SECRET_TOKEN: 'a-secret-token',
    SKILLBUS_MCP_SERVERS: JSON.stringify({ everything }),
    SKILLBUS_SHUTDOWN_TIMEOUT_MS: '120000',
  };
  mesh = await TestMesh.start({ skillsDir, audit: false, env: { executor } });
}, 180_000);

afterAll(async () => {
  await mesh.stop();
  await upstream.close();
  studio.close();
  await removeFolder(skillsDir);
});

function visitsTo(path: string): number {
  return upstream.requests.filter(({ url }) => url === path).length;
}

async function start(name: string, input: object = {}) {
  const id = randomUUID();
  return { id, job: await mesh.agent.start(name, { id, ...input }) };
}

async function progressOf(job: JobHandle<unknown>, fraction: number): Promise<JobProgress> {
  return eventually(async () => {
    const { progress } = await job.get();
    return progress.fraction === fraction && progress;
  });
}

/** Starts a job, and waits until its handler is held by the upstream. */
async function startHeld(name: string) {
  const started = await start(name);
  await eventually(() => visitsTo(`/hold/${started.id}`) > 0);
  return started;
}

/** Starts a job, and waits until the mesh has heard from its task. */
async function startTask() {
  const { id, job } = await start('render');
  const task = await eventually(() => studio.tasksFor(id)[0]);
  await task.status('Rendering');
  await eventually(async () => (await job.get()).progress.message === 'Rendering');
  return { id, job, task };
}

function startTrips() {
  return Promise.all(LANGUAGES.map((language) => startHeld(`trip_${language}`)));
}

async function expectTripEnds({ id, job }: Awaited<ReturnType<typeof start>>, resumed: boolean) {
  released.add(id);
  const booked = [`${id}-flight`, `${id}-hotel`];
  expect(await job.wait()).toMatchObject({ output: { booked, resumed } });
  expect(booked.map((what) => visitsTo(`/book/${what}`))).toEqual([1, 1]);
  expect(visitsTo(`/hold/${id}`)).toBe(resumed ? 2 : 1);
}

async function expectTaskEnds({ id, job, task }: Awaited<ReturnType<typeof startTask>>) {
  expect(task.signal.aborted).toBe(false);
  await task.complete(textResult('rendered'));
  expect(await job.wait()).toMatchObject({ output: textResult('rendered') });
  expect(studio.tasksFor(id)).toHaveLength(1);
}

test.each(LANGUAGES)(
  'a job in %s calls other skills, and its latest progress is seen',
  async (language) => {
    const trip = await startHeld(`trip_${language}`);
    expect(await progressOf(trip.job, 0.5)).toEqual({ fraction: 0.5, message: 'Step 5000' });
    await expectTripEnds(trip, false);
  },
);

describe.each(['javascript', 'python'])('in %s', (language) => {
  test('a cancelled job may return or throw, and one in a loop is stopped alone', async () => {
    const [returns, throws, loops] = await Promise.all(
      ['return', 'throw', 'loop'].map(async (then) => {
        const { job } = await start(`stoppable_${language}`, { then });
        await progressOf(job, 0.1);
        return job;
      }),
    );
    await loops!.cancel();
    expect(codeOf(await loops!.wait())).toBe('CALL_CANCELLED');

    await Promise.all([returns!.cancel(), throws!.cancel()]);
    expect(await returns!.wait()).toMatchObject({ output: 'partial' });
    expect(codeOf(await throws!.wait())).toBe('CALL_CANCELLED');
    expect((await throws!.get()).state).toBe('cancelled');
  });

  test('an ordinary call invokes its dependencies, and is told what it may not do', async () => {
    const probe = (input: object) => mesh.agent.invoke(`probe_${language}`, input);
    expect(await probe({ what: 'train', passOn: true })).toMatchObject({
      output: { booked: 'train' },
    });
    expect(codeOf(await probe({ what: 'moon', passOn: true }))).toBe('SOLD_OUT');

    const codes = ['SOLD_OUT', 'BAD_REQUEST', 'FORBIDDEN', 'BAD_REQUEST', 'TOO_LARGE'];
    expect(await probe({ what: 'moon' })).toMatchObject({
      output: codes.map((code) => [code, false]),
    });
  });
});

describe('an MCP skill that is a job', () => {
  test('waits for its task, though connections break', async () => {
    const started = await startTask();
    studio.dropConnections();
    await expectTaskEnds(started);
  });

  test('cancels its task', async () => {
    const { job, task } = await startTask();
    await job.cancel();
    expect(codeOf(await job.wait())).toBe('CALL_CANCELLED');
    expect(task.signal.aborted).toBe(true);
  });

  test('passes on the progress of a long call, and cancels it', async () => {
    const { id, job } = await start('crawl');
    expect(await progressOf(job, 0.25)).toMatchObject({ message: 'First page' });
    await job.cancel();
    expect(codeOf(await job.wait())).toBe('CALL_CANCELLED');
    await eventually(() => studio.cancelledCalls.includes(id));
  });

  test('is what a tool of 2025 that requires a task is imported as', async () => {
    const reply = await mesh.agent.invoke('simulate-research-query', { topic: 'tides' });
    expect(reply).toMatchObject({ output: textResult(expect.stringContaining('tides') as string) });
  });

  test('is the only kind that a server makes a task for', async () => {
    expect(await mesh.agent.invoke('render_now', {})).toMatchObject({
      output: textResult('at once'),
    });
  });
});

describe('when a service stops', { timeout: 180_000 }, () => {
  test('after an executor is killed, jobs resume without repeating a step, unless that is unsafe', async () => {
    const [trips, charge, task] = await Promise.all([
      startTrips(),
      startHeld('charge'),
      startTask(),
    ]);
    await mesh.service('executor', 'default').restart('SIGKILL');

    await Promise.all([...trips.map((trip) => expectTripEnds(trip, true)), expectTaskEnds(task)]);
    released.add(charge.id);
    expect(codeOf(await charge.job.wait())).toBe('OUTCOME_UNKNOWN');
    expect(visitsTo(`/hold/${charge.id}`)).toBe(1);
  });

  test('a draining executor hands on what it can, and finishes its other writes', async () => {
    const [trips, charge, task] = await Promise.all([
      startTrips(),
      startHeld('charge'),
      startTask(),
    ]);
    const draining = mesh.service('executor', 'default');
    const exited = draining.stop();
    await mesh.add('executor', { SKILLBUS_DOMAIN: 'default' });

    await eventually(() => trips.every(({ id }) => visitsTo(`/hold/${id}`) === 2));
    await Promise.all([...trips.map((trip) => expectTripEnds(trip, true)), expectTaskEnds(task)]);
    expect(draining.running).toBe(true);
    released.add(charge.id);
    expect(await charge.job.wait()).toMatchObject({ output: 200 });
    expect(await exited).toMatchObject({ code: 0 });
  });

  test('after a router is killed, another follows the same attempts', async () => {
    const [trip, charge] = await Promise.all([startHeld('trip_javascript'), startHeld('charge')]);
    await mesh.service('router').restart('SIGKILL');

    released.add(charge.id);
    await expectTripEnds(trip, false);
    expect(await charge.job.wait()).toMatchObject({ output: 200 });
    expect(visitsTo(`/hold/${charge.id}`)).toBe(1);
  });
});
