import { setTimeout as sleep } from 'node:timers/promises';
import type { Skillbus } from '#client';
import { DEFAULT_JOB_WAIT_MS, hasEnded, type Job, type JobWait } from '#protocol';
import type { Booking } from './bookings.js';
import type { Story } from './checks.js';
import { seatsOf } from './plans.js';

/** Shorter than a router's takeover, so that many a short pipeline outlasts its caller's wait. */
const TIMEOUT_MS = 6000;
const POLL_MS = 3000;
const AFTER_FAILURE_MS = 500;

export interface People {
  caller: Skillbus;
  operator: Skillbus;
  /** What the operator reads to settle a step. */
  ledger: Booking[];
  /** Resolves when the operator is ready to settle. */
  untilSettling(): Promise<void>;
  /** Once it is aborted, a workflow that has not ended is left as it is. */
  signal: AbortSignal;
}

/** Takes one workflow from its start to its end, and notes in the story what is seen of it. */
export async function play(story: Story, people: People): Promise<void> {
  const job = await start(story, people);
  if (!job) return;
  story.jobId = job.id;
  await Promise.all([follow(story, job, people), cancel(story, job, people)]);
}

/** It is sent again only until the mesh has named a job or given a final answer. */
async function start(story: Story, { caller, signal }: People): Promise<Job | undefined> {
  const { plan } = story;
  const { id, approval, sleeps = false } = plan;
  const input = { id, seats: seatsOf(plan), asks: approval !== undefined, sleeps };
  const needsId = approval !== undefined || plan.cancelAfterMs !== undefined;
  const waitMs = needsId ? 0 : DEFAULT_JOB_WAIT_MS;
  const options = { idempotencyKey: id, timeoutMs: TIMEOUT_MS, waitMs };
  while (!signal.aborted) {
    const reply = await caller.invoke<{ receipts: string[] }>(plan.skill, input, options);
    if (!reply.ok && reply.error.job) return reply.error.job;
    if (reply.ok || !(reply.error.retryable || reply.error.code === 'OUTCOME_UNKNOWN')) {
      story.jobId = reply.meta.job_id;
      story.reply = reply;
      break;
    }
    await sleep(AFTER_FAILURE_MS);
  }
  return undefined;
}

async function follow(story: Story, first: Job, people: People): Promise<void> {
  let job = first;
  while (!hasEnded(job) && !people.signal.aborted) {
    story.lastSeen = job;
    if (job.approval) await decide(story, job.approval.id, people);
    if (job.waiting?.for === 'settlement') {
      await people.untilSettling();
      job = await look(job, people, { wait_ms: 0 });
      if (job.waiting?.for === 'settlement') await settle(story, job, job.waiting, people);
    }
    const after = story.plan.approval && job.after;
    job = await look(job, people, { wait_ms: POLL_MS, after });
  }
  story.state = job.state;
  story.reply = job.reply as Story['reply'];
  if (story.reply) delete story.lastSeen;
}

async function look(
  job: Job,
  { caller }: People,
  wait: { wait_ms: number; after?: string },
): Promise<Job> {
  const reply = await caller.send('jobs.get', { id: job.id, ...wait });
  return reply.ok ? reply.output : sleep(AFTER_FAILURE_MS, job);
}

async function decide(story: Story, id: string, { operator }: People): Promise<void> {
  const { approval } = story.plan;
  if (approval === 'grant') story.grantedAt ??= performance.now();
  if (approval) await operator.send(`approvals.${approval}`, { id });
}

async function cancel(story: Story, { id }: Job, { caller, signal }: People): Promise<void> {
  if (story.plan.cancelAfterMs === undefined) return;
  await sleep(story.plan.cancelAfterMs);
  while (!signal.aborted) {
    const reply = await caller.send('jobs.cancel', { id });
    if (reply.ok) {
      story.isCancelled = reply.output.cancelling ?? reply.output.state === 'cancelled';
      return;
    }
    await sleep(AFTER_FAILURE_MS);
  }
}

/** As an operator would: by asking the upstream what became of the step. */
async function settle(
  story: Story,
  { id, steps }: Job,
  wait: JobWait,
  people: People,
): Promise<void> {
  const { plan } = story;
  const { step = '' } = wait;
  const action = step.endsWith('.undo') ? 'undo' : 'do';
  // The mesh names the steps of a job in code.
  const done = steps.filter(({ state }) => state === 'succeeded');
  const name = plan.skill === 'coded_trip' ? seatsOf(plan)[done.length] : step.replace('.undo', '');
  const booking = people.ledger.find(
    (each) => each.workflow === plan.id && each.step === name && each.action === action,
  );
  const ifLost = action === 'do' ? plan.ifLost : 'retry';
  const outcome = booking ? 'done' : ifLost;
  const output = booking && { receipt: booking.receipt };
  const { ok } = await people.operator.send('jobs.settle', { id, step, outcome, output });
  story.settlements.push({ wait, outcome: ok ? outcome : undefined });
}
