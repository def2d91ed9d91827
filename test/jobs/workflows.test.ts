import { afterAll, beforeAll, beforeEach, describe, expect, test } from 'vitest';
import type { Skillbus } from '#client';
import type { Json } from '#json';
import { hasEnded, type Job, type JobState, type KeyInfo } from '#protocol';
import { laneOf, laneSubject } from '../../services/router/src/runs/job-queue.js';
import { eventually, type MockUpstream, startUpstream, TestMesh } from '../support/index.js';
import { codeOf, recordsOf, repeat, skill } from '../support/skill.js';

type Trouble = number | 'hang up' | Promise<unknown>;

let mesh: TestMesh;
let upstream: MockUpstream;
let webhook: MockUpstream;
/** By what is asked for, such as `book car`. */
let trouble: Record<string, Trouble>;
/** What the upstream has been asked, and what it has done. */
let asked: string[];
let ledger: string[];

function served(name: string, path: string, keys: Record<string, unknown> = {}) {
  const http = {
    method: 'POST',
    url: `${upstream.url}/${path}`,
    errors: { 429: 'BUSY', 409: 'FULL' },
  };
  const errors = {
    BUSY: { message: 'Busy.', retryable: true },
    FULL: { message: 'Full.', retryable: false },
  };
  return skill(name, { effect: 'write', retries: 0, errors, http, ...keys });
}

function booking(id: string, keys: Record<string, unknown> = {}) {
  const undo = { skill: 'unbook', input: { what: '{{ output.what }}' } };
  return { id, skill: 'book', input: { what: id }, undo, ...keys };
}

function workflow(name: string, steps: unknown[], keys: Record<string, unknown> = {}) {
  return skill(name, { effect: 'write', mode: 'job', steps, result: '{{ steps }}', ...keys });
}

const TRIP = [booking('flight'), booking('hotel'), booking('car')];
const WHOLLY_UNDONE = ['book flight', 'book hotel', 'unbook hotel', 'unbook flight'];

async function start(name: string, input: Json = {}, client = mesh.agent): Promise<string> {
  return (await client.start(name, input)).id;
}

function until(id: string, holds: (job: Job) => unknown, client: Skillbus = mesh.agent) {
  return eventually(async () => {
    const job = await client.request('jobs.get', { id });
    return Boolean(holds(job)) && job;
  });
}

const ended = (id: string, client?: Skillbus) => until(id, hasEnded, client);

/** Holds a request in the upstream until the returned function is called. */
function hold(request: string): () => void {
  let release!: () => void;
  trouble[request] = new Promise<void>((resolve) => (release = resolve));
  return release;
}

function noticeAbout(job: string, type: string) {
  return eventually(() =>
    webhook.requests
      .map(({ body }) => JSON.parse(body) as { type: string; data: Record<string, unknown> })
      .find((notice) => notice.type === type && notice.data.job === job),
  );
}

beforeAll(async () => {
  webhook = await startUpstream(() => ({}));
  upstream = await startUpstream(async ({ url, body }, response) => {
    const { what } = JSON.parse(body) as { what: string };
    const request = `${url.slice(1)} ${what}`;
    asked.push(request);
    const fault = await trouble[request];
    if (typeof fault === 'number') return response.writeHead(fault).end();
    ledger.push(request);
    return fault === 'hang up' ? response.destroy() : { what };
  });
  const seats = booking('seats', { for_each: 'input.names', input: { what: '{{ item }}' } });
  const boss = { id: 'boss', approve: { by: 'operator', summary: 'A trip to {{ input.city }}' } };
  const costlyUndo = { skill: 'refund', input: { what: '{{ output.what }}' } };
  const secret = { type: 'string', sensitive: true };
  const card = { input_schema: { what: secret } };
  mesh = await TestMesh.start({
    routers: 2,
    env: {
      router: { SKILLBUS_JOB_NOTICES: 'all', SKILLBUS_MAX_QUEUED_JOBS: '300' },
      audit: {
        SKILLBUS_WEBHOOK_URL: webhook.url,
        SKILLBUS_WEBHOOK_SECRET: 'a secret for the tests',
      },
    },
    skills: {
      ...served('book', 'book', { timeout_ms: 30_000 }),
      ...served('unbook', 'unbook'),
      ...served('put', 'put', { idempotent: true }),
      ...served('refund', 'refund', { approval: 'operator' }),
      ...workflow('trip', TRIP),
      ...workflow('stoppable_trip', TRIP),
      ...workflow('short_trip', TRIP, { mode: undefined }),
      ...workflow('group', [seats, booking('car')]),
      ...workflow('crowd', [{ ...seats, max_parallel: 3 }]),
      ...workflow('approved_trip', [booking('flight'), boss, booking('hotel')]),
      ...workflow('nap', [booking('flight'), { sleep: '2s' }, booking('hotel')]),
      ...workflow('lie_in', [{ sleep: '4s' }, booking('hotel')]),
      ...served('look', 'look', { effect: 'read' }),
      ...workflow('scouted_trip', [{ skill: 'look', input: { what: 'map' } }, booking('hotel')]),
      ...workflow('long_nap', [booking('flight'), { sleep: '29d' }, booking('hotel')], {
        timeout_ms: '30d',
      }),
      ...workflow('hurried', [booking('flight'), boss], { timeout_ms: 3000 }),
      ...workflow('refundable', [booking('flight', { undo: costlyUndo }), booking('car')]),
      ...workflow('repeatable', [{ skill: 'put', input: { what: 'note' } }]),
      ...served('put_card', 'put', card),
      ...served('book_card', 'book', card),
      ...workflow(
        'secret_trip',
        ['put_card', 'book_card'].map((name) => ({
          skill: name,
          input: { what: '{{ input.card }}' },
        })),
        { input_schema: { card: secret } },
      ),
      ...workflow('holiday', [booking('visa'), { skill: 'trip' }]),
    },
  });
});

afterAll(async () => {
  await mesh.stop();
  await Promise.all([upstream.close(), webhook.close()]);
});

beforeEach(() => {
  [trouble, asked, ledger] = [{}, [], []];
});

describe('a workflow', () => {
  test('gives the ordinary reply, and has a receipt and a notice under its id', async () => {
    const reply = await mesh.agent.invoke('trip');
    expect(reply).toMatchObject({ output: { car: { what: 'car' } }, meta: { effect: 'write' } });
    expect(ledger).toEqual(['book flight', 'book hotel', 'book car']);

    const id = reply.meta.job_id!;
    expect(await mesh.agent.receipt(id)).toMatchObject({ skill: 'trip', outcome: 'ok' });
    const steps = await recordsOf(mesh, { request_id: id, kinds: ['step'] });
    expect(steps.map(({ step }) => step).sort()).toEqual(['car', 'flight', 'hotel']);
    expect((await noticeAbout(id, 'job.ended')).data.state).toBe('succeeded');
  });

  test('is one job for one idempotency key, whose first receipt learns how it ended', async () => {
    const release = hold('book hotel');
    const headers = {
      Authorization: `Bearer ${mesh.agentKey}`,
      'Idempotency-Key': 'once',
      'Wait-Ms': '0',
    };
    const send = (body = '{}') => mesh.request('skills.invoke.trip', body, headers);
    const first = await send();
    expect(first).toMatchObject({ error: { code: 'JOB_RUNNING', retryable: false } });
    expect((await send()).meta.job_id).toBe(first.meta.job_id);
    expect(codeOf(await send('{"other":1}'))).toBe('IDEMPOTENCY_CONFLICT');
    expect((await mesh.agent.receipt(first.meta.request_id)).outcome).toBe('JOB_RUNNING');

    release();
    await ended(first.meta.job_id!);
    expect(await send()).toMatchObject({ ok: true, meta: { job_id: first.meta.job_id } });
    expect((await mesh.agent.receipt(first.meta.request_id)).outcome).toBe('ok');
    expect(ledger).toHaveLength(3);
  });

  test.each(['trip', 'short_trip'])(
    '%s undoes its steps, last first, when one fails',
    async (name) => {
      trouble['book car'] = 409;
      expect(await mesh.agent.invoke(name)).toMatchObject({
        error: {
          code: 'SKILL_FAILED',
          retryable: false,
          undone: ['hotel', 'flight'],
          not_undone: [],
        },
      });
      expect(ledger).toEqual(WHOLLY_UNDONE);
    },
  );

  test('keeps trying an undo that is unavailable, and reports one that is refused', async () => {
    trouble = { 'book car': 409, 'unbook hotel': 429, 'unbook flight': 409 };
    const id = await start('trip');
    await eventually(() => asked.filter((request) => request === 'unbook hotel').length > 1);
    delete trouble['unbook hotel'];

    const not_undone = [{ step: 'flight', reason: expect.stringContaining('FULL') }];
    expect((await ended(id)).reply).toMatchObject({ error: { undone: ['hotel'], not_undone } });
    expect((await noticeAbout(id, 'job.not_undone')).data.steps).toBe('flight');
  });

  test('takes items in order, and undoes each by its own output', async () => {
    trouble['book c'] = 409;
    const reply = await mesh.agent.invoke('group', { names: ['a', 'b', 'c', 'd'] });
    expect(reply).toMatchObject({ error: { undone: ['seats[1]', 'seats[0]'] } });
    expect(ledger).toEqual(['book a', 'book b', 'unbook b', 'unbook a']);
  });

  test('takes no more items at once than max_parallel, and keeps their order in its output', async () => {
    const names = ['a', 'b', 'c', 'd', 'e'];
    const releases = names.map((name) => hold(`book ${name}`));
    const id = await start('crowd', { names });
    await eventually(() => asked.length === 3);
    expect((await mesh.agent.request('jobs.get', { id })).steps).toHaveLength(3);
    for (const release of releases.reverse()) release();
    expect((await ended(id)).reply).toMatchObject({
      output: { seats: names.map((what) => ({ what })) },
    });
  });

  test.each([
    [{ names: 'a' }, 'SKILL_FAILED'],
    [{ names: Array(1001).fill('a') }, 'TOO_LARGE'],
  ])('writes nothing for items that it cannot take (%#)', async (input, code) => {
    expect(codeOf(await mesh.agent.invoke('group', input))).toBe(code);
    expect(asked).toEqual([]);
  });

  test('goes on after a sleep', async () => {
    const { steps } = await ended(await start('nap'));
    const [, sleep, hotel] = steps.map(({ started_at }) => Date.parse(started_at));
    expect(hotel! - sleep!).toBeGreaterThanOrEqual(2000);
    expect(ledger).toEqual(['book flight', 'book hotel']);
  });

  test('goes on after a sleep although it was woken for nothing', async () => {
    const job = await until(await start('lie_in'), ({ waiting }) => waiting?.for === 'sleep');
    const lane = laneOf({ key: { caller: job.caller } as KeyInfo, skill: job.skill });
    await mesh.inside.request(laneSubject(lane), job.id);
    expect((await ended(job.id)).state).toBe('succeeded');
  });

  test('waits for an upstream that is unavailable, however often it finds it so', async () => {
    trouble['look map'] = 503;
    const id = await start('scouted_trip');
    await eventually(() => asked.length > 5);
    delete trouble['look map'];
    expect((await ended(id)).state).toBe('succeeded');
  });

  test('runs a step that is a job, and undoes its own steps when that one fails', async () => {
    trouble['book car'] = 409;
    const { reply } = await ended(await start('holiday'));
    expect(reply).toMatchObject({ error: { undone: ['visa'], not_undone: [] } });
    expect(ledger).toEqual(['book visa', ...WHOLLY_UNDONE, 'unbook visa']);
  });
});

describe('a workflow that waits for a person', () => {
  const waiting = async (name: string) =>
    until(await start(name, { city: 'Oslo' }), (job) => job.approval);

  test('goes on at a grant, and is undone at a denial', async () => {
    const granted = await waiting('approved_trip');
    expect(granted).toMatchObject({ state: 'waiting', waiting: { for: 'approval', step: 'boss' } });
    expect(granted.progress.fraction).toBeCloseTo(1 / 3);
    expect(granted.approval?.summary).toContain('A trip to Oslo');
    await mesh.admin.request('approvals.grant', { id: granted.approval!.id });
    expect((await ended(granted.id)).state).toBe('succeeded');

    const denied = await waiting('approved_trip');
    await mesh.admin.request('approvals.deny', { id: denied.approval!.id, reason: 'Too far' });
    const error = {
      code: 'FORBIDDEN',
      message: expect.stringContaining('Too far'),
      undone: ['flight'],
    };
    expect((await ended(denied.id)).reply).toMatchObject({ error });
  });

  test('is undone at its timeout, and no longer asks', async () => {
    const { id } = await ended(await start('hurried'));
    const { reply } = await mesh.agent.request('jobs.get', { id });
    expect(reply).toMatchObject({ ok: false, error: { not_undone: [] } });
    expect(ledger.filter((entry) => entry === 'unbook flight')).toHaveLength(ledger.length / 2);
    const { approvals } = await mesh.admin.request('approvals.list', {});
    expect(approvals.filter(({ job }) => job?.id === id)).toEqual([]);
  });

  test("asks for an undo's approval before the step, and not again", async () => {
    trouble['book car'] = 409;
    const job = await waiting('refundable');
    expect(asked).toEqual([]);
    await mesh.admin.request('approvals.grant', { id: job.approval!.id });
    await ended(job.id);
    expect(ledger).toEqual(['book flight', 'refund flight']);
  });
});

describe('a workflow that is stopped', () => {
  test('by a cancellation finishes the step under way, and undoes it too', async () => {
    const release = hold('book hotel');
    const id = await start('trip');
    await eventually(() => asked.includes('book hotel'));
    expect(await mesh.agent.request('jobs.cancel', { id })).toMatchObject({ cancelling: true });
    release();
    expect(await ended(id)).toMatchObject({ state: 'cancelled', error_code: 'CALL_CANCELLED' });
    expect(ledger).toEqual(WHOLLY_UNDONE);
  });

  test('by a cancellation in a long sleep leaves no timer behind', async () => {
    const { id } = await until(await start('long_nap'), (job) => job.waiting?.for === 'sleep');
    const waitingJobs = async () =>
      /^skillbus_jobs\{state="waiting"\} (\d+)/m.exec(
        await mesh.replicas('router')[0]!.metrics(),
      )?.[1];
    await eventually(async () => (await waitingJobs()) === '1');
    await mesh.admin.request('jobs.cancel', { id });
    await ended(id);
    expect(ledger).toEqual(['book flight', 'unbook flight']);
    await eventually(async () => (await waitingJobs()) === '0');
  });

  test.each(['a revoked key', 'the kill switch'])(
    'by %s begins no further step, and is undone',
    async (cause) => {
      const { key, id: keyId } = await mesh.admin.request('keys.create', {
        name: cause.replaceAll(' ', '-'),
        unattended: true,
      });
      const client = await mesh.clientFor(key);
      const release = hold('book hotel');
      const id = await start('stoppable_trip', {}, client);
      await eventually(() => asked.includes('book hotel'));
      if (cause === 'a revoked key') await mesh.admin.request('keys.revoke', { key: keyId });
      else await mesh.admin.request('disable', { name: 'stoppable_trip' });
      // The router that drives the job must have heard of it.
      await eventually(async () => {
        const tries = Array.from({ length: 20 }, () =>
          client.invoke('stoppable_trip', [], { timeoutMs: 1000 }),
        );
        return (await Promise.all(tries)).every((reply) => codeOf(reply) !== 'INVALID_INPUT');
      });
      release();
      expect((await ended(id, mesh.admin)).state).toBe('failed');
      expect(ledger).toEqual(WHOLLY_UNDONE);
    },
  );
});

describe('a step whose outcome is unknown', () => {
  test('is run again if it is idempotent', async () => {
    trouble['put note'] = 'hang up';
    const id = await start('repeatable');
    await eventually(() => asked.length > 0);
    delete trouble['put note'];
    expect((await ended(id)).state).toBe('succeeded');
    const keys = upstream.requests
      .filter(({ url }) => url === '/put')
      .map(({ headers }) => headers['idempotency-key']);
    expect(new Set(keys).size).toBe(1);
  });

  test('waits for an operator, who can say that it was done, is to run again, or has failed', async () => {
    const outcomes = ['done', 'retry', 'failed'] as const;
    for (const outcome of outcomes) trouble[`book ${outcome}`] = 'hang up';
    trouble['book car'] = 409;
    const ids = await Promise.all(outcomes.map((name) => start('group', { names: [name] })));
    await Promise.all(ids.map((id) => until(id, (job) => job.waiting?.for === 'settlement')));
    expect(asked).toHaveLength(3);
    const { jobs } = await mesh.admin.request('jobs.list', { needs_settling: true });
    expect(jobs.map(({ id }) => id).sort()).toEqual(ids.toSorted());
    await noticeAbout(ids[0]!, 'job.needs_settling');

    [trouble, ledger] = [{ 'book car': 409 }, []];
    const settle = (index: number, client = mesh.admin) =>
      client.request('jobs.settle', {
        id: ids[index]!,
        step: 'seats[0]',
        outcome: outcomes[index]!,
        output: { what: 'found' },
      });
    await expect(settle(0, mesh.agent)).rejects.toMatchObject({ code: 'FORBIDDEN' });
    for (const [index, id] of ids.entries()) {
      await settle(index);
      expect((await ended(id)).reply).toMatchObject({ error: { not_undone: [] } });
    }
    expect(ledger).toEqual(['unbook found', 'book retry', 'unbook retry']);
    await expect(settle(0)).rejects.toMatchObject({ code: 'CONFLICT' });
  });
});

describe('a job', () => {
  test('is shown to its own caller and user, and to an operator without its reply', async () => {
    const owner = await mesh.clientFor({ unattended: true });
    const id = (await owner.invoke('trip', {}, { user: 'first' })).meta.job_id!;
    const missing = { code: 'NOT_FOUND' };
    await expect(mesh.agent.request('jobs.get', { id })).rejects.toMatchObject(missing);
    await expect(mesh.agent.request('jobs.cancel', { id })).rejects.toMatchObject(missing);
    await expect(owner.job(id, { user: 'second' }).get()).rejects.toMatchObject(missing);
    expect((await owner.job(id, { user: 'first' }).get()).reply?.ok).toBe(true);
    expect((await mesh.admin.request('jobs.get', { id })).reply).toBeUndefined();
  });

  test('is listed a page at a time, the latest first', async () => {
    const owner = await mesh.clientFor({ unattended: true });
    const ids: string[] = [];
    for (const name of ['trip', 'repeatable', 'trip'])
      ids.unshift((await owner.invoke(name)).meta.job_id!);
    const first = await owner.request('jobs.list', { limit: 2 });
    const rest = await owner.request('jobs.list', { after: first.next });
    expect([...first.jobs, ...rest.jobs].map(({ id }) => id)).toEqual(ids);
    expect(rest.next).toBeUndefined();
    expect((await owner.request('jobs.list', { skill: 'repeatable' })).jobs).toHaveLength(1);
    expect((await owner.request('jobs.list', { states: ['failed'] })).jobs).toEqual([]);
    expect((await mesh.admin.request('jobs.list', { limit: 1 })).jobs[0]?.id).toBe(ids[0]);
  });

  test("is not held up by another caller's backlog, which has a limit", async () => {
    const flooder = await mesh.clientFor({ unattended: true });
    const release = hold('book flood');
    const ids: string[] = [];
    const refused = await eventually(async () => {
      const replies = await repeat(50, 10, () =>
        flooder.invoke('crowd', { names: ['flood'] }, { waitMs: 0, timeoutMs: 1000 }),
      );
      ids.push(...replies.flatMap(({ meta }) => meta.job_id ?? []));
      return replies.find((reply) => codeOf(reply) === 'OVERLOADED');
    });
    expect(refused).toMatchObject({
      error: { message: expect.stringContaining('300 jobs of crowd') },
    });
    expect(codeOf(await mesh.agent.invoke('repeatable'))).toBe('ok');

    const last = ids.at(-1)!;
    await flooder.request('jobs.cancel', { id: last });
    expect((await ended(last, flooder)).state).toBe('cancelled');
    release();
    const unfinished = { states: ['queued', 'running', 'waiting'] as JobState[] };
    await eventually(
      async () => (await flooder.request('jobs.list', unfinished)).jobs.length === 0,
      { timeoutMs: 100_000, intervalMs: 250 },
    );
  }, 150_000);

  test('shows a sensitive value to nobody but its caller', async () => {
    const card = '4000-1234-5678-9010';
    trouble[`book ${card}`] = 409;
    const reply = await mesh.agent.invoke('secret_trip', { card });
    const id = reply.meta.job_id!;
    const records = await eventually(async () => {
      const found = await recordsOf(mesh, { request_id: id });
      return found.some(({ kind }) => kind === 'reply') && found;
    });
    const job = await mesh.admin.request('jobs.get', { id });
    expect(ledger).toEqual([`put ${card}`]);
    expect(JSON.stringify([records, job])).not.toContain(card);
  });

  test('is finished or undone with no resend when every router dies in the middle of a write', async () => {
    trouble['book car'] = 409;
    const release = hold('book hotel');
    const id = await start('trip');
    void mesh.request('skills.invoke.short_trip', '{}').catch(() => undefined);
    await eventually(() => asked.filter((request) => request === 'book hotel').length === 2);
    const routers = mesh.replicas('router');
    await Promise.all(routers.map((router) => router.stop('SIGKILL')));
    release();
    await routers[0]!.restart();

    expect((await ended(id)).reply).toMatchObject({ error: { undone: ['hotel', 'flight'] } });
    await eventually(() => ledger.length === 8);
    expect(ledger.toSorted()).toEqual([...WHOLLY_UNDONE, ...WHOLLY_UNDONE].sort());
  });
});
