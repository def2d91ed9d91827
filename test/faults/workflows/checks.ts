import { isDeepStrictEqual } from 'node:util';
import type { Job, JobState, JobWait, Reply, Settlement } from '#protocol';
import { codeOf } from '../../support/skill.js';
import { type Check, check, groupBy, type History } from '../checks.js';
import type { Booking } from './bookings.js';
import { type Plan, stagesOf } from './plans.js';
import { SLEEP_MS } from './skills.js';

/** One workflow as the people around it saw it. */
export interface Story {
  plan: Plan;
  jobId?: string;
  /** When its approver first sent the grant, by the ledger's clock. */
  grantedAt?: number;
  /** The mesh said that it would stop. */
  isCancelled?: boolean;
  /** Each time that it waited for an operator, and what the operator said. */
  settlements: { wait: JobWait; outcome?: Settlement }[];
  /** Absent if the reply to its call was its end. */
  state?: JobState;
  /** To explain one that never ended. */
  lastSeen?: Job;
  /** Absent if it never ended. */
  reply?: Reply<{ receipts: string[] }>;
}

interface Case extends Story {
  /** In the order in which the upstream saw them. */
  bookings: Booking[];
  /** The outcomes of its job's reply records in the audit trail. */
  recorded: (string | undefined)[];
}

type Rule = (each: Case) => boolean;

const RULES: Record<string, Rule> = {
  'every workflow ends, by itself or once it is settled': ({ reply }) => reply !== undefined,
  'a workflow that waits for a person says why, and for which step': namesItsWaits,
  'no step or undo takes effect twice': ({ bookings }) =>
    new Set(bookings.map(({ action, step }) => `${action} ${step}`)).size === bookings.length,
  'every workflow is complete or wholly undone': isCompleteOrUndone,
  'no step goes before its turn': keepsItsTurns,
  'undos go last first, each with the output of its step': undoesInOrder,
  'what a workflow says is what the ledger shows': agreesWithLedger,
  'a job fails only for a cause of its own, and a cancelled one stops': endsAsPlanned,
  'every job that has ended has exactly one reply record': ({ jobId, reply, recorded }) =>
    !jobId || !reply || isDeepStrictEqual(recorded, [codeOf(reply)]),
};

export function checkWorkflows(
  stories: Story[],
  ledger: Booking[],
  records: History['records'],
): Check[] {
  const bookingsOf = groupBy(ledger, ({ workflow }) => workflow);
  const recordsOf = groupBy(records, ({ request_id }) => request_id);
  const cases = stories.map((each) => ({
    ...each,
    bookings: bookingsOf.get(each.plan.id) ?? [],
    recorded: (recordsOf.get(each.jobId ?? '') ?? []).map(({ outcome }) => outcome),
  }));
  return Object.entries(RULES).map(([claim, holds]) =>
    check(claim, cases, (each) => !holds(each) && describe(each)),
  );
}

function namesItsWaits({ settlements }: Case): boolean {
  return settlements.every(({ wait }) => wait.reason !== '' && wait.step !== undefined);
}

/** A step may keep its effect only if its undo is refused, or if it gave no output to undo it by. */
function isCompleteOrUndone(each: Case): boolean {
  const { plan, reply } = each;
  if (!reply) return true;
  if (!reply.ok)
    return inEffect(each).every(
      (step) => step === plan.undoFailsAt || wasGarbled('do', step, each),
    );
  const steps = inEffect(each);
  return stagesOf(plan)
    .flat()
    .every((step) => steps.includes(step));
}

function keepsItsTurns(each: Case): boolean {
  const { plan, grantedAt = Infinity } = each;
  const done = only('do', each);
  return done.every(({ step, at }, place) => {
    const before = done.slice(0, place);
    const due = stagesOf(plan).slice(0, stageOf(plan, step)).flat();
    if (!due.every((earlier) => before.some((booking) => booking.step === earlier))) return false;
    // An approval and a sleep come after the first step.
    if (due.length === 0) return true;
    return (!plan.approval || at >= grantedAt) && (!plan.sleeps || at >= done[0]!.at + SLEEP_MS);
  });
}

function undoesInOrder({ plan, bookings }: Case): boolean {
  return bookings.every(({ action, step, receipt }, place) => {
    if (action === 'do') return true;
    const isItsStep = (booking: Booking) => booking.step === step && booking.receipt === receipt;
    const mayFollow = (later: Booking) =>
      later.action === 'undo' && stageOf(plan, later.step) <= stageOf(plan, step);
    return bookings.slice(0, place).some(isItsStep) && bookings.slice(place + 1).every(mayFollow);
  });
}

function agreesWithLedger(each: Case): boolean {
  const { plan, reply, state } = each;
  if (!reply) return true;
  if (state !== undefined && state !== stateOf(reply)) return false;
  if (reply.ok) {
    const receiptOf = (step: string) => only('do', each).find((b) => b.step === step)?.receipt;
    return isDeepStrictEqual(reply.output.receipts, stagesOf(plan).flat().map(receiptOf));
  }
  const { undone = [], not_undone = [] } = reply.error;
  const left = not_undone.map(({ step }) => step);
  // It cannot know that an undo took effect if the answer was garbage.
  const isInDoubt = (step: string) => left.includes(step) && wasGarbled('undo', step, each);
  const undos = only('undo', each).map(({ step }) => step);
  const places = undone.map((step) => stageOf(plan, step));
  return (
    haveSameSteps(
      undone,
      undos.filter((step) => !isInDoubt(step)),
    ) &&
    haveSameSteps(left, [...inEffect(each), ...undos.filter(isInDoubt)]) &&
    isDeepStrictEqual(
      places,
      places.toSorted((a, b) => b - a),
    )
  );
}

/** A short pipeline may also fail for lack of time, whereas a job waits for the mesh to recover. */
function endsAsPlanned({ plan, reply, isCancelled, settlements, bookings }: Case): boolean {
  if (!reply || plan.skill === 'short_trip') return true;
  if (reply.ok) return !isCancelled;
  if (stateOf(reply) === 'cancelled') return plan.cancelAfterMs !== undefined;
  const wasGivenUp = settlements.some(({ outcome }) => outcome === 'failed');
  const metGarbage = bookings.some(({ action, wasGarbled }) => action === 'do' && wasGarbled);
  return plan.failsAt !== undefined || plan.approval === 'deny' || wasGivenUp || metGarbage;
}

export function stateOf(reply: Reply<unknown>): JobState {
  if (reply.ok) return 'succeeded';
  return reply.error.code === 'CALL_CANCELLED' ? 'cancelled' : 'failed';
}

function only(action: Booking['action'], { bookings }: Case): Booking[] {
  return bookings.filter((booking) => booking.action === action);
}

function wasGarbled(action: Booking['action'], step: string, each: Case): boolean {
  return only(action, each).some((booking) => booking.step === step && booking.wasGarbled);
}

function inEffect(each: Case): string[] {
  const steps = new Set(only('do', each).map(({ step }) => step));
  for (const { step } of only('undo', each)) steps.delete(step);
  return [...steps];
}

function stageOf(plan: Plan, step: string): number {
  return stagesOf(plan).findIndex((stage) => stage.includes(step));
}

function haveSameSteps(some: string[], others: string[]): boolean {
  return isDeepStrictEqual(new Set(some), new Set(others));
}

function describe({ bookings, reply, ...story }: Case): string {
  const ledger = bookings.map(
    ({ action, step, receipt, at }) =>
      `${action} ${step} ${receipt} at ${(at / 1000).toFixed(2)} s`,
  );
  return JSON.stringify({ ...story, ledger, ending: reply?.ok ? reply.output : reply?.error });
}
