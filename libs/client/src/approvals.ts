import { type ApprovalRequest, MAX_WAIT_MS } from '#protocol';
import type { Skillbus } from './client.js';
import { pauseAfter } from './outages.js';

export interface ApprovalOptions {
  /** Show the summary to the end user, and answer true only if they agree. Never ask the model. */
  confirm?: (approval: ApprovalRequest) => boolean | Promise<boolean>;
  /** How long to wait for an operator's decision. Default: not at all. */
  waitForOperatorMs?: number;
  /** Called as that wait begins, to tell the user. */
  onWait?: (approval: ApprovalRequest) => void;
}

type Client = Pick<Skillbus, 'send' | 'request'>;

/** Whether the approval has been decided, either way. Sending the call again then tells which. */
export async function seekDecision(
  client: Client,
  approval: ApprovalRequest,
  { confirm, waitForOperatorMs, onWait }: ApprovalOptions,
): Promise<boolean> {
  const { id, approver } = approval;
  if (approver === 'user') {
    if (!confirm) return false;
    // From plain JavaScript, the answer "no" would be truthy.
    const answer: unknown = await confirm(approval);
    return (await client.send(answer === true ? 'approvals.grant' : 'approvals.deny', { id })).ok;
  }
  if (!waitForOperatorMs) return false;
  onWait?.(approval);
  return waitForDecision(client, id, Date.now() + waitForOperatorMs);
}

async function waitForDecision(client: Client, id: string, deadline: number): Promise<boolean> {
  let after: string | undefined;
  while (Date.now() < deadline) {
    const wait_ms = Math.min(MAX_WAIT_MS, Math.max(0, Math.ceil(deadline - Date.now())));
    try {
      const update = await client.request('approvals.follow', { id, after, wait_ms });
      if (update.pending === 0) return true;
      after = update.after;
    } catch (error) {
      if (!(await pauseAfter(error))) return false;
    }
  }
  return false;
}
