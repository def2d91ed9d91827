import { randomUUID } from 'node:crypto';
import { connect, type NatsConnection } from '@nats-io/transport-node';
import { pino } from 'pino';
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test, vi } from 'vitest';
import { type RunningBroker, startBroker } from '#processes';
import {
  type AttemptEvent,
  type AttemptPoll,
  attemptSubject,
  type AttemptUpdate,
  decodeRunResult,
  encodeRunRequest,
  type LateResult,
  meshError,
  type RunnableSkill,
  type RunOutcome,
  type RunRequest,
} from '#protocol';
import { Requester, Responder } from '#transport';
import { eventually, removeFolder, temporaryFolder } from '../../../../test/support/index.js';
import { CallServer } from '../call-path.js';
import { failure } from '../failure.js';
import { SkillMasks } from '../masking/skill-masks.js';
import type { Run } from '../run.js';
import { ConcurrencyLimiters } from '../slots/concurrency-limiters.js';
import { requestFor } from '../testing/requests.js';

const SUBJECT = 'mesh.run.default.sample';
const SECRET = 'sk-live-4f9a8b7c6d';
const DONE: RunOutcome = { status: 'ok', output_json: '"done"' };
const ONE_AT_A_TIME = { concurrency: { limit: 1, queue: 1 } };

let folder: string;
let broker: RunningBroker;
let router: NatsConnection;
let connection: NatsConnection;
let responder: Responder;
let server: CallServer;
let late: LateResult[];
/** The runs that have been entered, each of which the test ends. */
let runs: (Run & { end(outcome: RunOutcome): void })[];

beforeAll(async () => {
  folder = await temporaryFolder();
  broker = await startBroker({ dataDir: folder, port: 0 });
  router = await connect({ servers: broker.url });
});
beforeEach(async () => {
  [late, runs] = [[], []];
  connection = await connect({ servers: broker.url });
  const logger = pino({ level: 'silent' });
  const requester = new Requester(connection, '_INBOX');
  const ask = (_: string, result: LateResult) => Promise.resolve(late.push(result));
  responder = new Responder('executor', { connection, requester }, logger);
  server = new CallServer('default', { connection, requester, ask }, responder, {
    limiters: new ConcurrencyLimiters(),
    masks: new SkillMasks(),
    resolveSecrets: () => ({ secrets: { KEY: SECRET }, variables: {} }),
    renewToken: () => Promise.reject(new Error('No router is running.')),
    askAboutAttachments: () => Promise.reject(new Error('No router is running.')),
    maxOutputBytes: 1000,
    maxHandlerJobs: 3,
    logger,
  });
  server.serve(SUBJECT, { run: (run) => new Promise((end) => runs.push({ ...run, end })) });
  await connection.flush();
});
afterEach(async () => {
  vi.useRealTimers();
  server.close();
  await connection.close();
});
afterAll(async () => {
  await router.close();
  await broker.stop();
  await removeFolder(folder);
});

/** The router's side of one attempt. */
class Follower {
  readonly request: RunRequest;

  constructor(skill: Partial<RunnableSkill>, rest: Parameters<typeof requestFor>[2]) {
    const ticket = skill.effect === 'write' ? 'ticket' : undefined;
    this.request = requestFor(skill, {}, { attempt: randomUUID(), ticket, ...rest });
  }

  async send() {
    const { skill, input_json, ...context } = this.request;
    const body = encodeRunRequest(JSON.stringify(skill), context, input_json);
    return decodeRunResult((await router.request(SUBJECT, body, { timeout: 30_000 })).data);
  }

  async poll(poll: Partial<AttemptPoll> = {}): Promise<AttemptUpdate> {
    const subject = attemptSubject('default', this.request.attempt!);
    const body = JSON.stringify({ seen: 0, answers: [], ...poll });
    return (await router.request(subject, body, { timeout: 30_000 })).json();
  }

  next<Kind extends AttemptEvent['kind']>(kind: Kind, poll?: Partial<AttemptPoll>) {
    return eventually(async () =>
      (await this.poll(poll)).events.find(
        (event): event is AttemptEvent & { kind: Kind } => event.kind === kind,
      ),
    );
  }

  /** Does not wait for the poll, which is held. */
  answer(id: number, rest = {}, cancel?: true): void {
    this.poll({ seen: id, answers: [{ id, ...rest }], cancel }).catch(() => undefined);
  }

  entered() {
    return eventually(() => runs.find(({ request }) => request.attempt === this.request.attempt));
  }

  async start() {
    await this.send();
    this.answer((await this.next('start')).id);
    return this.entered();
  }

  async result(poll?: Partial<AttemptPoll>) {
    const { id, result } = await this.next('end', poll);
    expect((await this.poll({ seen: id, answers: [{ id }] })).events).toEqual([]);
    return result;
  }

  isDropped(): Promise<boolean> {
    return this.poll().then(
      () => false,
      (error: unknown) => String(error).includes('no responders'),
    );
  }
}

function job(skill: Partial<RunnableSkill> = {}, rest: Parameters<typeof requestFor>[2] = {}) {
  const repeatable = skill.effect !== 'write';
  return new Follower(skill, { job: { id: 'j', repeatable }, timeoutMs: 30 * 86_400_000, ...rest });
}

describe('a job', () => {
  test('is entered only once its start is answered, and once however often it is sent', async () => {
    const follower = job();
    expect([await follower.send(), await follower.send()]).toEqual([
      { status: 'accepted' },
      { status: 'accepted' },
    ]);
    const { id } = await follower.next('start');
    expect(runs).toEqual([]);

    follower.answer(id);
    (await follower.entered()).end(DONE);
    expect(await follower.result()).toMatchObject(DONE);
    await follower.send();
    expect(await follower.isDropped()).toBe(true);
    expect(runs).toHaveLength(1);
  });

  test('waits for a slot, is refused by a full queue, and leaves the queue when cancelled', async () => {
    const [first, second, third] = [job(ONE_AT_A_TIME), job(ONE_AT_A_TIME), job(ONE_AT_A_TIME)];
    const running = await first.start();
    await second.send();
    expect(await third.send()).toMatchObject({ reason: 'overloaded', ran: 'no' });
    expect(await second.result({ cancel: true })).toMatchObject({ reason: 'cancelled', ran: 'no' });

    const fourth = job(ONE_AT_A_TIME).start();
    running.end(DONE);
    await fourth;
    expect(runs).toHaveLength(2);
  });

  test('waits while the jobs of other skills fill the slots for handlers', async () => {
    const [running] = await Promise.all(['a', 'b', 'c'].map((name) => job({ name }).start()));
    const waiting = job({ name: 'd' });
    await waiting.send();
    const held = waiting.poll();
    const next = waiting.poll();
    expect((await held).events).toEqual([]);

    running!.end(DONE);
    await next;
    await waiting.next('start');
  });

  test('does not start if it is cancelled by the poll that answers its start', async () => {
    const follower = job({ effect: 'write' });
    await follower.send();
    follower.answer((await follower.next('start')).id, {}, true);
    expect(await follower.result()).toMatchObject({ reason: 'cancelled', ran: 'no' });
    expect(runs).toEqual([]);
  });

  test('expires if its start is not answered in time', async () => {
    const follower = job({}, { timeoutMs: 1000 });
    const answer = await follower.send();
    const result = answer.status === 'failed' ? answer : await follower.result();
    expect(result).toMatchObject({ reason: 'expired', ran: 'no' });
  });

  test.each([
    [DONE, DONE],
    [failure('threw', 'yes'), { reason: 'cancelled', ran: 'yes' }],
  ])('that is cancelled and ends with %j has the result %j', async (outcome, expected) => {
    const follower = job({ effect: 'write' });
    const run = await follower.start();
    follower.answer(1, {}, true);
    await eventually(() => run.deadline.reason === 'cancelled');
    run.end(outcome);
    expect(await follower.result()).toMatchObject(expected);
  });

  test('masks its progress, and keeps secrets out of checkpoints and steps', async () => {
    const follower = job({}, { sensitive_values: ['4111 1111 1111 1111'] });
    const attempt = (await follower.start()).attempt!;
    attempt.progress({ fraction: 7, message: `Paying with 4111 1111 1111 1111 and ${SECRET}` });
    const { progress } = await follower.poll();
    expect(progress).toEqual({ fraction: 1, message: expect.stringContaining('Paying with') });
    expect(progress!.message).not.toMatch(/4111|sk-live/);

    const leak = JSON.stringify({ header: `Bearer ${SECRET}` });
    await expect(attempt.checkpoint(leak)).rejects.toThrow(/holds one of the skill's secrets/);
    await expect(attempt.invoke('other', leak)).rejects.toThrow(/holds one of the skill's secrets/);
    await expect(attempt.checkpoint(`"${'x'.repeat(256 * 1024)}"`)).rejects.toThrow(/limit/);
  });

  test('shows a router only as many events as fit in a message, and the rest later', async () => {
    const follower = job();
    const attempt = (await follower.start()).attempt!;
    const large = JSON.stringify('x'.repeat(900_000));
    const outputs = Promise.all(Array.from({ length: 12 }, () => attempt.invoke('other', large)));
    const reply_json = JSON.stringify({ ok: true, output: 1 });
    for (let answered = 0; answered < 12; answered += 2) {
      const { events } = await follower.poll();
      expect(events).toHaveLength(2);
      for (const { id } of events) follower.answer(id, { reply_json });
    }
    expect(await outputs).toEqual(Array(12).fill(1));
  });
});

describe('when no router polls for a minute', () => {
  beforeEach(() => void vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] }));

  test('a waiting job is dropped, a repeatable one aborted, and a write reported late', async () => {
    const [read, write, waiting] = [
      job(ONE_AT_A_TIME),
      job({ name: 'w', effect: 'write' }),
      job(ONE_AT_A_TIME),
    ];
    const [reading, writing] = [await read.start(), await write.start()];
    await waiting.send();
    vi.advanceTimersByTime(60_000);
    expect([reading.deadline.reason, writing.deadline.reason]).toEqual(['handed_on', undefined]);

    reading.end(DONE);
    writing.end(DONE);
    await eventually(() => late.length > 0);
    expect(late).toMatchObject([{ ticket: 'ticket', result: DONE }]);
    for (const follower of [read, write, waiting]) expect(await follower.isDropped()).toBe(true);
    expect(runs).toHaveLength(2);
  });
});

test('draining hands on what can go elsewhere, and waits for the other writes', async () => {
  const [read, waiting] = [job(ONE_AT_A_TIME), job(ONE_AT_A_TIME)];
  const [write, task] = [job({ name: 'w', effect: 'write' }), job({ name: 't', effect: 'write' })];
  const [reading, writing, delegated] = [
    await read.start(),
    await write.start(),
    await task.start(),
  ];
  await waiting.send();
  const stored = delegated.attempt!.checkpoint('"task-1"', true);
  task.answer((await task.next('checkpoint')).id);
  await stored;

  server.handOnJobs();
  expect(await job().send()).toMatchObject({ reason: 'handed_on', ran: 'no' });
  let isDrained = false;
  const drained = responder.close().then(() => (isDrained = true));
  reading.end(DONE);
  delegated.end(failure('timed_out', 'maybe'));
  expect(await waiting.result()).toMatchObject({ reason: 'handed_on', ran: 'no' });
  expect(await read.result()).toMatchObject({ reason: 'handed_on', ran: 'maybe' });
  expect(await task.result()).toMatchObject({ reason: 'handed_on', ran: 'maybe' });
  expect([isDrained, writing.deadline.hasPassed]).toEqual([false, false]);

  writing.end(DONE);
  expect(await write.result()).toMatchObject(DONE);
  await drained;
});

describe('an ordinary call with dependencies', () => {
  test('is answered directly if it invokes nothing', async () => {
    const follower = new Follower({}, {});
    const answer = follower.send();
    const run = await follower.entered();
    run.attempt!.progress({ fraction: 0.5 });
    await run.attempt!.checkpoint('1');
    run.end(DONE);
    expect(await answer).toMatchObject(DONE);
  });

  test('is followed from its first step, whose failure is thrown', async () => {
    const follower = new Follower({}, {});
    const answer = follower.send();
    const run = await follower.entered();
    const step = run.attempt!.invoke('other', '{"a":1}').catch((error: unknown) => error);
    expect(await answer).toEqual({ status: 'accepted' });

    const event = await follower.next('invoke');
    expect(event).toEqual({ id: 1, kind: 'invoke', skill: 'other', input_json: '{"a":1}' });
    const error = meshError('UNAVAILABLE', 'Down.');
    follower.answer(1, { reply_json: JSON.stringify({ ok: false, error }) });
    expect(await step).toMatchObject({ body: error });
    run.end(DONE);
    expect(await follower.result()).toMatchObject(DONE);
  });

  test('does not wait for a step past its deadline', async () => {
    const follower = new Follower({}, {});
    const answer = follower.send();
    const run = await follower.entered();
    const step = run.attempt!.invoke('other', '{}');
    run.deadline.pass();
    await expect(step).rejects.toMatchObject({ code: 'OUTCOME_UNKNOWN' });
    expect(await answer).toEqual({ status: 'accepted' });
  });
});
