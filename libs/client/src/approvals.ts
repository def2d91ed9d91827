import {
  type ApprovalRequest,
  type ControlOperation,
  type ErrorBody,
  MAX_WAIT_MS,
  type OutputOf,
  type Reply,
  type RequestHeaders,
  type RequestOf,
  unwrap,
} from '#protocol';
import { pauseAfter } from './outages.js';

export interface ApprovalOptions {
  /** Show the summary to the end user, and answer true only if they agree. Never ask the model. */
  confirm?: (approval: ApprovalRequest) => boolean | Promise<boolean>;
  /** Like `confirm`, when a model repeats a write that had no clear answer: should it run again? */
  confirmSecondRun?: ApprovalOptions['confirm'];
  /** How long to wait for each operator's decision. Default: not at all, unless a job waits for it. */
  waitForOperatorMs?: number;
  /** Called as that wait begins, to tell the user. */
  onWait?: (approval: ApprovalRequest) => void;
}

/** A verified user's approvals are seen only by requests for that user. */
type Origin = Pick<RequestHeaders, 'user' | 'userToken'>;

interface Client {
  send<Name extends ControlOperation>(
    name: Name,
    request: RequestOf<Name>,
    origin: Origin,
  ): Promise<Reply<OutputOf<Name>>>;
}

/** The approval that an error asks for, once it is granted or denied. The next call learns which. */
export async function seekDecision(
  client: Client,
  { approval, second_run }: ErrorBody,
  options: ApprovalOptions & Origin,
): Promise<ApprovalRequest | undefined> {
  if (approval) return (await isDecided(client, approval, options)) ? approval : undefined;
  const forSecondRun = { ...options, confirm: options.confirmSecondRun, waitForOperatorMs: 0 };
  return second_run && (await isDecided(client, second_run, forSecondRun)) ? second_run : undefined;
}

/** Whether the call got past that approval, and now needs the next of its contract. */
export function asksForNext(reply: Reply<unknown>, decided: ApprovalRequest): boolean {
  const earlier = reply.ok ? undefined : reply.error.approval?.earlier;
  return earlier?.some(({ id }) => id === decided.id) ?? false;
}

async function isDecided(
  client: Client,
  approval: ApprovalRequest,
  options: ApprovalOptions & Origin,
): Promise<boolean> {
  const { confirm, waitForOperatorMs, onWait } = options;
  const { id, approver } = approval;
  if (approver === 'user') {
    if (!confirm) return false;
    return (await client.send(await askUser(confirm, approval), { id }, options)).ok;
  }
  if (!waitForOperatorMs) return false;
  onWait?.(approval);
  return waitForDecision(client, id, Date.now() + waitForOperatorMs, options);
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

async function waitForDecision(
  client: Client,
  id: string,
  deadline: number,
  origin: Origin,
): Promise<boolean> {
  let after: string | undefined;
  while (Date.now() < deadline) {
    const wait_ms = Math.min(MAX_WAIT_MS, Math.max(0, Math.ceil(deadline - Date.now())));
    try {
      const update = unwrap(await client.send('approvals.follow', { id, after, wait_ms }, origin));
      if (update.pending === 0) return true;
      after = update.after;
    } catch (error) {
      if (!(await pauseAfter(error))) return false;
    }
  }
  return false;
}
