import { pino } from 'pino';
import { v7 as uuid } from 'uuid';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { parseSkill } from '#contract';
import type { Json } from '#json';
import { Notices, MeshKey } from '#mesh-state';
import type { ApprovalRequest, KeyInfo } from '#protocol';
import { BackgroundLoops, Broker, Lifecycle, Metrics, sha256, Storage } from '#service-kit';
import {
  BrokerNode,
  eventually,
  removeFolder,
  temporaryFolder,
} from '../../../../test/support/index.js';
import { extendCall, newCall, newNestedCall, type ValidCall } from '../call/call.js';
import { codeOf, type Outcome, refusal } from '../call/outcome.js';
import { Payload } from '../payload.js';
import { RouterConfig } from '../router.config.js';
import { prepare, type Skill } from '../skills/skill.js';
import { ClaimBuckets } from '../storage/claim-buckets.js';
import { ApprovalCheck } from './approval-check.js';
import { ApprovalRequests } from './approval-requests.js';
import { ApprovalStore } from './approval-store.js';
import { denied, granted } from './approval.js';
import { ConfirmationLinks } from './confirmation-links.js';
import { RequireApproval } from './require-approval.stage.js';

const DAY_MS = 86_400_000;
const BOSS = { id: 'boss', name: 'boss' };
const DONE: Outcome = { ok: true, output: new Payload('done'), source: 'live' };
const logger = pino({ level: 'silent' });
const lifecycle = new Lifecycle();
const key: KeyInfo = {
  id: 'key',
  caller: { id: 'agent', name: 'agent' },
  roles: ['agent'],
  permissions: [],
  domains: ['*'],
  unattended: false,
  created_at: new Date().toISOString(),
};

const trip = skillOf('trip', 'input_schema: { pin: { type: string, sensitive: true } }');
const refund = skillOf('refund', "approval: [user, { by: operator, if: 'input.amount > `500`' }]");

let folder: string;
let node: BrokerNode;
let routers: [Router, Router];

type Router = Awaited<ReturnType<typeof startRouter>>;

function skillOf(name: string, keys: string): Skill {
  const http = 'http: { method: POST, url: "https://example.com" }';
  const text = `---\nname: ${name}\ndescription: Does it.\neffect: write\n${http}\n${keys}\n---\n`;
  const file = {
    path: 'SKILL.md',
    sha256: sha256(text),
    base64: Buffer.from(text).toString('base64'),
  };
  const { contract, problems } = parseSkill({ folder: name, files: [file] });
  if (!contract) throw new Error(JSON.stringify(problems));
  const published = { published_at: '', published_by: BOSS, from_folder: false };
  return prepare({ contract, digest: name, fingerprint: name, files: [], ...published });
}

async function startRouter() {
  const config = new RouterConfig({ SKILLBUS_NATS_URL: node.url });
  const broker = await Broker.connect('router', config, logger);
  const storage = new Storage(broker, config);
  const buckets = new ClaimBuckets(storage, config);
  const notices = new Notices(storage);
  const loops = new BackgroundLoops(lifecycle, logger);
  const store = new ApprovalStore(storage, loops, new Metrics(), logger, buckets);
  for (const part of [buckets, notices, store]) await part.onModuleInit();
  const links = new ConfirmationLinks(config, new MeshKey());
  const check = new ApprovalCheck(
    store,
    new ApprovalRequests(store, links, notices, config, logger),
  );
  return { broker, loops, store, check, stage: new RequireApproval(check) };
}

function newJob(facts: Partial<ValidCall> = {}): ValidCall {
  const requestId = uuid();
  const input = { pin: 'pin-of-the-card' };
  const request = { requestId, name: 'trip', headers: {}, body: Buffer.from('') };
  const call = newCall(request, () => Promise.resolve(DONE));
  const time = { deadline: Date.now() + 3 * DAY_MS, callerSetDeadline: false };
  const sent = new Payload(input);
  return {
    ...call,
    key,
    skill: trip,
    sent,
    input,
    jobId: requestId,
    ...time,
    ...facts,
  };
}

async function runStep(
  job: ValidCall,
  input: Json,
  { router = routers[0], step = 'pay', outcome = DONE, ...facts }: StepOptions = {},
): Promise<Outcome> {
  const call = newNestedCall({ call: job, role: 'step', step }, 'refund', input);
  const { jobId, approval } = job;
  extendCall(call, { skill: refund, input, jobId, approval, ...facts });
  return router.stage.handle(call as ValidCall, () => Promise.resolve(outcome));
}

type StepOptions = Partial<ValidCall> & { router?: Router; step?: string; outcome?: Outcome };

function approvalIn(outcome: Outcome): ApprovalRequest {
  if (outcome.ok || !outcome.error.approval) throw new Error(JSON.stringify(outcome));
  return outcome.error.approval;
}

async function grant(outcome: Outcome): Promise<void> {
  await routers[0].store.change(approvalIn(outcome).id, (each) => granted(each, BOSS, Date.now()));
}

beforeAll(async () => {
  folder = await temporaryFolder();
  node = (await BrokerNode.startAll(folder, 1))[0]!;
  routers = [await startRouter(), await startRouter()];
});

afterAll(async () => {
  lifecycle.beginShutdown();
  for (const { loops, store, broker } of routers) {
    await loops.onModuleDestroy();
    store.onModuleDestroy();
    await broker.close();
  }
  await node.stop();
  await removeFolder(folder);
});

describe("a job's step", () => {
  const confirmed = { approval: { id: uuid(), approver: 'user' as const } };

  test('gets the same approvals from every router, and keeps those that it has spent', async () => {
    const job = newJob();
    const onBoth = () => Promise.all(routers.map((router) => runStep(job, large, { router })));
    const large = { amount: 900 };
    for (const approver of ['user', 'operator']) {
      const [first, second] = await onBoth();
      expect(approvalIn(second!)).toEqual(approvalIn(first!));
      expect(await routers[1].store.get(approvalIn(first!).id)).toMatchObject({
        approver,
        job: { id: job.jobId, step: 'pay' },
        expires_at: new Date(job.deadline).toISOString(),
      });
      await grant(first!);
    }

    const outcome = refusal('UNAVAILABLE', 'No executor.');
    expect(codeOf(await runStep(job, large, { outcome }))).toBe('UNAVAILABLE');
    expect((await onBoth()).map(codeOf)).toEqual(['ok', 'ok']);
    expect(codeOf(await runStep(job, { amount: 9000 }))).toBe('FORBIDDEN');
    expect(codeOf(await runStep(job, large, { step: 'again' }))).toBe('APPROVAL_REQUIRED');
    expect(codeOf(await runStep(newJob(), large))).toBe('APPROVAL_REQUIRED');
  });

  test("is covered by the user's confirmation of the job, but not by an operator's", async () => {
    const job = newJob({ approval: { id: uuid(), approver: 'operator', given: ['operator'] } });
    expect(codeOf(await runStep(newJob(confirmed), { amount: 1 }))).toBe('ok');
    expect(approvalIn(await runStep(job, { amount: 900 })).approver).toBe('operator');
  });

  test('opens no approval outside a job', async () => {
    const outcome = await runStep(newJob({ jobId: undefined }), { amount: 1 });
    expect(outcome).toMatchObject({ error: { code: 'APPROVAL_REQUIRED' } });
    expect(outcome).not.toHaveProperty('error.approval');
  });

  test('that is an undo is approved for the fields that are known ahead', async () => {
    const job = newJob(confirmed);
    const ahead = () => runStep(job, { order: 1 }, { unknownFields: ['amount'] });
    const asked = await ahead();
    expect(approvalIn(asked).summary).toContain('(not known yet: amount)');
    await grant(asked);
    expect(codeOf(await ahead())).toBe('ok');
    expect(codeOf(await runStep(job, { order: 1, amount: 900 }))).toBe('ok');
    expect(codeOf(await runStep(job, { order: 2, amount: 900 }))).toBe('FORBIDDEN');
  });
});

describe('an approve step', () => {
  const step = { step: 'boss', by: 'operator', summary: 'Pay with\npin-of-the-card' } as const;
  const ask = (job: ValidCall, expiresMs = DAY_MS) =>
    routers[1].check.requireForStep(job, { ...step, expiresMs });

  test('shows no sensitive value, and names its approver as often as it is asked', async () => {
    const job = newJob();
    const asked = await ask(job);
    expect(approvalIn(asked).summary).toBe('trip: Pay with [redacted]');
    expect(approvalIn(await ask(job))).toEqual(approvalIn(asked));
    await grant(asked);
    for (const outcome of [await ask(job), await ask(job)]) {
      expect(outcome.ok && outcome.output.value).toEqual({ approved_by: 'boss' });
    }
  });

  test('waits for the user of an unattended key too', async () => {
    const job = newJob({ key: { ...key, unattended: true } });
    const asked = await routers[0].check.requireForStep(job, { ...step, by: 'user' });
    expect(approvalIn(asked).approver).toBe('user');
  });

  test('is forbidden once its approval is denied, withdrawn or expired', async () => {
    const [refused, cancelled, late] = [newJob(), newJob(), newJob()];
    const { store, check } = routers[0];
    await store.change(approvalIn(await ask(refused)).id, (each) =>
      denied(each, { by: BOSS, reason: 'Too far.' }, Date.now()),
    );
    await check.withdraw(approvalIn(await ask(cancelled)).id);
    await eventually(async () => codeOf(await ask(late, 1)) === 'FORBIDDEN');

    expect([await ask(refused), await ask(cancelled), await ask(late)]).toMatchObject(
      [/denied the step boss: Too far/, /was cancelled/, /has expired/].map((reason) => ({
        error: { code: 'FORBIDDEN', message: expect.stringMatching(reason) },
      })),
    );
  });
});
