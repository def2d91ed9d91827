import type { ApprovalRequest } from '#protocol';
import { type Failed, refusal } from '../call/outcome.js';
import type { JobRecord, Wait } from './run-record.js';

const SHORTEST_PAUSE_MS = 250;
const LONGEST_RETRY_PAUSE_MS = 60_000;
/** A job's end wakes its parent, which looks by itself only in case that word is lost. */
const SHORTEST_JOB_PAUSE_MS = 5000;

type Subject = Pick<Wait, 'step' | 'reason'>;

/** Each pause is half as long as the wait so far, which `earlier` tells. */
export function waitToLookAgain(
  kind: 'retry' | 'settlement' | 'job',
  subject: Subject,
  earlier: Wait | undefined,
  atLeastMs = 0,
): Wait {
  const now = Date.now();
  const since = earlier?.for === kind ? earlier.since : now;
  const shortest = kind === 'job' ? SHORTEST_JOB_PAUSE_MS : SHORTEST_PAUSE_MS;
  const longest = kind === 'retry' ? LONGEST_RETRY_PAUSE_MS : Infinity;
  const pause = Math.min(longest, Math.max(shortest, (now - since) / 2));
  // The jitter keeps jobs that failed together from coming back together.
  const until = now + Math.round(Math.max(atLeastMs, pause * (1 + Math.random() / 4)));
  return { for: kind, ...subject, since, until };
}

/** A decision wakes the job, so it looks by itself only when the approval expires. */
export function waitForApproval(step: string, asked: ApprovalRequest, earlier?: Wait): Wait {
  const { redacted_summary, ...approval } = asked;
  const who = asked.approver === 'user' ? "the user's confirmation" : "an operator's approval";
  return {
    for: 'approval',
    step,
    reason: `The step ${step} needs ${who}.`,
    since: earlier?.approval?.id === asked.id ? earlier.since : Date.now(),
    until: Math.max(Date.parse(asked.expires_at), Date.now() + SHORTEST_PAUSE_MS),
    // Operators see the job too.
    approval: { ...approval, summary: redacted_summary ?? approval.summary },
  };
}

const MOST_URGENT_FIRST: Wait['for'][] = ['settlement', 'approval', 'retry', 'job', 'sleep'];

/** Of the waits of steps that run together: the one that most needs a person, due with the first. */
export function combineWaits(waits: (Wait | undefined)[]): Wait | undefined {
  const all = waits.filter((wait) => wait !== undefined);
  const [shown] = MOST_URGENT_FIRST.flatMap((kind) => all.find((wait) => wait.for === kind) ?? []);
  return shown && { ...shown, until: Math.min(...all.map(({ until }) => until)) };
}

/** Leaves the stages with a job that is to wait. No caller sees this outcome. */
export function suspend(job: JobRecord, wait: Wait): Failed {
  job.wait = wait;
  return { ...refusal('JOB_RUNNING', wait.reason), ran: 'maybe' };
}
