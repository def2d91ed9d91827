import {
  type ApprovalRequest,
  type ControlOperation,
  type ErrorBody,
  MAX_WAIT_MS,
  type OutputOf,
  type Reply,
  type RequestOf,
  unwrap,
} from '#protocol';
import { pauseAfter } from './outages.js';

export interface ApprovalOptions {
  /** Show the summary to the end user, and answer true only if they agree. Never ask the model. */
  confirm?: (approval: ApprovalRequest) => boolean | Promise<boolean>;
  /** Like `confirm`, when a model repeats a write that had no clear answer: should it run again? */
  confirmSecondRun?: ApprovalOptions['confirm'];
  /** How long to wait for an operator's decision. Default: not at all, unless a job waits for it. */
  waitForOperatorMs?: number;
  /** Called as that wait begins, to tell the user. */
  onWait?: (approval: ApprovalRequest) => void;
}

interface Client {
  send<Name extends ControlOperation>(
    name: Name,
    request: RequestOf<Name>,
  ): Promise<Reply<OutputOf<Name>>>;
}

/** The approval that an error asks for, once it is granted or denied. The next call learns which. */
export async function seekDecision(
  client: Client,
  { approval, second_run }: ErrorBody,
  options: ApprovalOptions,
): Promise<ApprovalRequest | undefined> {
  if (approval) return (await isDecided(client, approval, options)) ? approval : undefined;
  const forSecondRun = { confirm: options.confirmSecondRun };
  return second_run && (await isDecided(client, second_run, forSecondRun)) ? second_run : undefined;
}

async function isDecided(
  client: Client,
  approval: ApprovalRequest,
  { confirm, waitForOperatorMs, onWait }: ApprovalOptions,
): Promise<boolean> {
  const { id, approver } = approval;
  if (approver === 'user') {
    if (!confirm) return false;
    return (await client.send(await askUser(confirm, approval), { id })).ok;
  }
  if (!waitForOperatorMs) return false;
  onWait?.(approval);
  return waitForDecision(client, id, Date.now() + waitForOperatorMs);
}

/** The operation that tells the mesh what the user has said. */
export type Answer = 'approvals.grant' | 'approvals.deny';

export async function askUser(
  confirm: NonNullable<ApprovalOptions['confirm']>,
  approval: ApprovalRequest,
): Promise<Answer> {
  // From plain JavaScript, the answer "no" would be truthy.
  const answer: unknown = await confirm(approval);
  return answer === true ? 'approvals.grant' : 'approvals.deny';
}

async function waitForDecision(client: Client, id: string, deadline: number): Promise<boolean> {
  let after: string | undefined;
  while (Date.now() < deadline) {
    const wait_ms = Math.min(MAX_WAIT_MS, Math.max(0, Math.ceil(deadline - Date.now())));
    try {
      const update = unwrap(await client.send('approvals.follow', { id, after, wait_ms }));
      if (update.pending === 0) return true;
      after = update.after;
    } catch (error) {
      if (!(await pauseAfter(error))) return false;
    }
  }
  return false;
}
