import type { ApprovalRule, Approver } from '#contract';
import type { Json } from '#json';
import type { EndUser } from './end-user.js';
import type { Caller } from './keys.js';

export type { ApprovalRule, Approver };

export const APPROVERS = ['user', 'operator'] satisfies Approver[];

/** An `Approval-Id` for a caller that keeps no state: use any approval decided for this exact call. */
export const ANY_APPROVAL = 'any';

/** Like `any`, for a caller that asks its user at once. A new confirmation is not shared with other calls. */
export const OWN_APPROVAL = 'own';

export function namedApprovalIn({ approvalId }: { approvalId?: string }): string | undefined {
  return approvalId === ANY_APPROVAL || approvalId === OWN_APPROVAL ? undefined : approvalId;
}

export const LONGEST_APPROVAL_MS = 30 * 86_400_000;

export type ApprovalState = 'pending' | 'granted' | 'denied' | 'spent' | 'expired';

/** What a caller is told, with `APPROVAL_REQUIRED`. */
export interface ApprovalRequest {
  id: string;
  approver: Approver;
  /**
   * Plain text to show to the person: the skill, and its input a field a line. For a user it has the
   * `sensitive` values too, but only in the reply to the call itself.
   */
  summary: string;
  /** The summary for logs and for the model. Present only if `summary` has sensitive values. */
  redacted_summary?: string;
  /** For a verified user: the page on which they, and nobody else, can confirm it. */
  confirm_url?: string;
  /** The approvals that this call has had already, in order. This one stands for them too. */
  earlier?: EarlierApproval[];
  /** It must be granted and used by then. */
  expires_at: string;
}

export const CONFIRM_PATH = '/confirm';

/** What the page behind a `confirm_url` shows. */
export interface Confirmation extends Pick<Approval, 'state' | 'skill' | 'expires_at'> {
  user: string;
  /** Like a summary, with nothing cut or masked. Absent once it is decided. */
  call?: string;
}

export type EarlierApproval = Pick<Approval, 'id' | 'approver' | 'decided_by' | 'decided_at'>;

export interface JobStepId {
  /** The job's id. */
  id: string;
  step: string;
}

export interface Approval extends ApprovalRequest, EndUser {
  state: ApprovalState;
  skill: string;
  version: string;
  domain: string;
  caller: Caller;
  /**
   * Given by `approvals.get` while an operator's approval or a second run is pending. `sensitive`
   * fields are masked.
   */
  input?: Json;
  /** The step of a job that waits for it. A grant moves the job on, and nobody resends a call. */
  job?: JobStepId;
  /** For an undo, which is approved before its step runs: the fields that come from that step. */
  unknown_fields?: string[];
  /** The call that asked for it. */
  request_id: string;
  created_at: string;
  decided_by?: Caller;
  decided_at?: string;
  /** Why it was denied. */
  reason?: string;
  /** The request id of the call that used it. */
  spent_by?: string;
  /** It is `spent` because the call needed a further approval, which has this id and carries it. */
  followed_by?: string;
  /** How the latest call that used it ended. It is kept for an operator's approval and a second run. */
  outcome?: ApprovalOutcome;
  /** The same write was asked for already, and may have been done. */
  second_run?: true;
  /** It is `denied` because its own caller took the request back. */
  withdrawn?: true;
  /** It is pending or granted, but every key of its caller is revoked or has expired. */
  caller_has_no_key?: true;
  /** It is pending or granted, but its skill is disabled. */
  skill_disabled?: true;
}

export interface ApprovalOutcome {
  request_id: string;
  /**
   * - `degraded`: a fallback answered in the skill's place.
   * - `unknown`: a write that may or may not have taken effect.
   * - `not_run`: nothing took effect, so the approval can be used again.
   */
  result: 'answered' | 'degraded' | 'failed' | 'unknown' | 'not_run';
  /** The error's code. */
  code?: string;
}

export interface ApprovalList {
  /** Oldest first. */
  approvals: Approval[];
  next?: string;
}

/** The answer to a long poll on pending approvals or reviews. `after` changes when the list does. */
export interface PendingUpdate {
  after: string;
  changed: boolean;
  pending: number;
}
