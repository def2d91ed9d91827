import {
  type Approval,
  type ApprovalOutcome,
  type ApprovalState,
  type Caller,
  type EarlierApproval,
  SkillbusError,
} from '#protocol';

const HOUR_MS = 3_600_000;
/** It outlasts the usual approval, so that a caller who comes late is told why. */
export const USUAL_RETENTION_MS = 2 * HOUR_MS;

/** An approval as it is stored. Expiry is not a stored state: it follows from the time. */
export interface StoredApproval extends Omit<
  Approval,
  'followed_by' | 'withdrawn' | 'caller_has_no_key' | 'skill_disabled'
> {
  state: Exclude<ApprovalState, 'expired'>;
  /** A hash of the call that it is valid for. */
  binding: string;
  /** Only a call that names it may have it, so that two identical calls get one each. */
  exclusive?: true;
  /** What its `confirm_url` shows, until it is decided. */
  sealed_call?: string;
  /** The approval that it was exchanged for. */
  next?: Successor;
  /** In epoch milliseconds. */
  job_ends_at?: number;
  /** The broker knows when to drop it. Release 0.1.0 left that to the bucket's age limit. */
  has_ttl?: true;
}

type Successor = Pick<Approval, 'id' | 'expires_at'>;

/** When the broker may drop it. A job's steps can be undone after its end, and need theirs then. */
export function keptUntil({ created_at, expires_at, next, job_ends_at }: StoredApproval): number {
  return Math.max(
    Date.parse(created_at) + USUAL_RETENTION_MS,
    Date.parse(next?.expires_at ?? expires_at) + HOUR_MS,
    job_ends_at === undefined ? 0 : job_ends_at + 24 * HOUR_MS,
  );
}

export function isLongLived(approval: StoredApproval): boolean {
  return keptUntil(approval) > Date.parse(approval.created_at) + USUAL_RETENTION_MS;
}

export function approvalStateOf({ state, expires_at }: StoredApproval, now: number): ApprovalState {
  const isOpen = state === 'pending' || state === 'granted';
  return isOpen && Date.parse(expires_at) <= now ? 'expired' : state;
}

export function toApproval(stored: StoredApproval, now: number): Approval {
  const { binding, exclusive, next, job_ends_at, has_ttl, sealed_call, earlier, ...approval } =
    stored;
  const isWithdrawn =
    stored.state === 'denied' && stored.approver === 'operator' && !isRefusedByOperator(stored);
  return {
    ...approval,
    state: approvalStateOf(stored, now),
    earlier: earlier?.length ? earlier : undefined,
    followed_by: next?.id,
    withdrawn: isWithdrawn || undefined,
  };
}

/** A user may change their mind and be asked again, and a caller may withdraw its own request. */
export function isRefusedByOperator({
  state,
  approver,
  caller,
  decided_by,
}: StoredApproval): boolean {
  return state === 'denied' && approver === 'operator' && decided_by?.id !== caller.id;
}

/** Granting twice is harmless, as a grant whose reply was lost is sent again. */
export function granted(approval: StoredApproval, by: Caller, now: number): StoredApproval {
  const state = approvalStateOf(approval, now);
  if (state === 'granted' || state === 'spent') return approval;
  if (state === 'pending') return { ...decided(approval, by, now), state: 'granted' };
  throw tooLate(approval, state);
}

/** A grant can be taken back for as long as it is not spent. */
export function denied(
  approval: StoredApproval,
  { by, reason }: { by: Caller; reason?: string },
  now: number,
): StoredApproval {
  const state = approvalStateOf(approval, now);
  if (state === 'denied') return approval;
  if (state === 'spent' || state === 'expired') throw tooLate(approval, state);
  return { ...decided(approval, by, now), state: 'denied', reason };
}

export function withdrawn(approval: StoredApproval, now: number): StoredApproval {
  const state = approvalStateOf(approval, now);
  if (state !== 'pending' && state !== 'granted') return approval;
  return denied(approval, { by: approval.caller, reason: 'Its job was cancelled.' }, now);
}

/** Leaves the approval as it is unless it is granted. */
export function spent(approval: StoredApproval, requestId: string, now: number): StoredApproval {
  if (approvalStateOf(approval, now) !== 'granted') return approval;
  return { ...approval, state: 'spent', spent_by: requestId, outcome: undefined };
}

/** Leaves the approval as it is unless it is granted. */
export function exchanged(approval: StoredApproval, next: Successor, now: number): StoredApproval {
  if (approvalStateOf(approval, now) !== 'granted') return approval;
  return { ...approval, state: 'spent', next };
}

/** What the approval after this one carries. */
export function carriedBy(approval: StoredApproval): EarlierApproval[] {
  const { id, approver, decided_by, decided_at, earlier = [] } = approval;
  return [...earlier, { id, approver, decided_by, decided_at }];
}

/**
 * For a call that certainly did not run, so that its approval can be used again. A job's step keeps
 * its approval, which must not expire while the step is being tried again.
 */
export function returned(approval: StoredApproval, requestId: string): StoredApproval {
  if (approval.spent_by !== requestId || approval.job) return approval;
  return { ...approval, state: 'granted', spent_by: undefined };
}

export function ended(approval: StoredApproval, outcome: ApprovalOutcome): StoredApproval {
  if (approval.spent_by !== outcome.request_id) return approval;
  const noted = { ...approval, outcome };
  return outcome.result === 'not_run' ? returned(noted, outcome.request_id) : noted;
}

/** The input was kept only for the decision, and stays in the audit trail. */
function decided(
  { input, sealed_call, ...approval }: StoredApproval,
  by: Caller,
  now: number,
): StoredApproval {
  return { ...approval, decided_by: by, decided_at: new Date(now).toISOString() };
}

function tooLate(approval: StoredApproval, state: ApprovalState): SkillbusError {
  const cure = cureFor(approval, state);
  return SkillbusError.of('CONFLICT', `That approval is ${state}. ${cure}`, {
    reason: { kind: 'already_decided' },
  });
}

function cureFor({ next, job }: StoredApproval, state: ApprovalState): string {
  if (next) return `Its call went on to the approval ${next.id}.`;
  if (job) return `Its job no longer waits for it. See the job ${job.id}.`;
  return state === 'spent' ? 'Its call has run.' : 'Call the skill again for a new one.';
}
