import {
  type ControlOperation,
  type Failure,
  FINISH_TIMEOUT_MS,
  MAX_TIMEOUT_MS,
  OPERATION_TRAITS,
  type Reply,
  RESENDING,
} from '#protocol';
import type { Channel, Exchange, Outgoing } from './channel.js';
import { localFailure } from './local-failure.js';
import { refuseUnsendable } from './unsendable.js';

export interface DeliveryPolicy {
  /** The caller's deadline. Without one, the skill's own timeout is the limit. */
  timeoutMs?: number;
  /** Whether the request does no harm if it arrives twice. */
  repeatable: boolean;
  /** False only when the request is known to change nothing. */
  mayWrite: boolean;
  /** How long to keep trying while nothing answers, as during a restart. */
  patienceMs: number;
  /** Once it is aborted nothing more is sent, and the reply is waited for only briefly. */
  signal?: AbortSignal;
}

/** Time for the mesh to confirm that it has stopped a cancelled call. */
const CANCEL_GRACE_MS = 250;

const CONTROL_TIMEOUT_MS = 45_000;

/** The policy for any operation other than `invoke`. */
export function policyFor(operation: ControlOperation, patienceMs: number): DeliveryPolicy {
  const repeatable = OPERATION_TRAITS[operation]?.repeatable ?? false;
  const timeoutMs = operation === 'attachments.finish' ? FINISH_TIMEOUT_MS : CONTROL_TIMEOUT_MS;
  return { timeoutMs, repeatable, mayWrite: !repeatable, patienceMs };
}

/** Sends a request, and resends it where that is safe. The reply accounts for every copy sent. */
export async function deliver(
  channel: Channel,
  request: Outgoing,
  policy: DeliveryPolicy,
): Promise<Reply<unknown>> {
  const refusal = refuseUnsendable(request, policy.timeoutMs);
  if (refusal) return refusal;

  const deadline = Date.now() + (policy.timeoutMs ?? MAX_TIMEOUT_MS);
  let losses = 0;
  let giveUpAt: number | undefined;

  for (let round = 0; ; round++) {
    if (policy.signal?.aborted) return cancelled(losses, policy);
    const remaining = Math.max(1, Math.round(deadline - Date.now()));
    const timed = policy.timeoutMs === undefined ? request : withTimeout(request, remaining);
    const exchange = await unlessAborted(
      channel.exchange(timed, remaining + RESENDING.replyGraceMs),
      policy.signal,
    );

    let failure: Failure | undefined;
    if (exchange.status === 'answered') {
      const { reply } = exchange;
      if (reply.ok || !isOwnCopyInProgress(reply, losses))
        return allowingForLosses(reply, losses, policy);
      failure = reply;
      giveUpAt = undefined;
    } else if (exchange.status === 'lost') {
      if (++losses >= RESENDING.maxLosses || !policy.repeatable) return noReply(policy);
      giveUpAt = undefined;
    } else {
      failure = localFailure('UNAVAILABLE', `The request was not sent: ${exchange.cause}.`);
      giveUpAt ??= Date.now() + policy.patienceMs;
    }

    const pauseMs = Math.min(RESENDING.longestPauseMs, RESENDING.firstPauseMs * 2 ** round);
    const resendAt = Date.now() + pauseMs * (0.5 + Math.random() / 2);
    if (resendAt >= Math.min(deadline, giveUpAt ?? deadline)) {
      return failure ? allowingForLosses(failure, losses, policy) : noReply(policy);
    }
    await new Promise((resolve) => setTimeout(resolve, resendAt - Date.now()));
  }
}

function unlessAborted(exchange: Promise<Exchange>, signal?: AbortSignal): Promise<Exchange> {
  if (!signal) return exchange;
  return new Promise((resolve) => {
    const giveUp = (): unknown => setTimeout(resolve, CANCEL_GRACE_MS, { status: 'lost' } as const);
    signal.addEventListener('abort', giveUp);
    void exchange.then(resolve).finally(() => signal.removeEventListener('abort', giveUp));
  });
}

function cancelled(losses: number, policy: DeliveryPolicy): Failure {
  if (losses > 0 && policy.mayWrite) return noReply(policy);
  return localFailure('CALL_CANCELLED', 'The caller cancelled this call.');
}

function withTimeout({ address, headers, body }: Outgoing, timeoutMs: number): Outgoing {
  return { address, headers: Object.assign({}, headers, { timeoutMs: String(timeoutMs) }), body };
}

/** The write in progress is our own earlier copy, and its outcome is the one that we want. */
function isOwnCopyInProgress(reply: Failure, losses: number): boolean {
  return losses > 0 && reply.error.code === 'IN_PROGRESS';
}

/**
 * After a copy was lost, a refusal applies only to the later copy: the lost one may be waiting in
 * a paused router, and may still run. Only an outcome stored under the idempotency key is final.
 */
function allowingForLosses(
  reply: Reply<unknown>,
  losses: number,
  policy: DeliveryPolicy,
): Reply<unknown> {
  if (reply.ok || losses === 0 || !policy.mayWrite) return reply;
  if (reply.meta.effect === 'read' || reply.meta.settled) return reply;
  // Every copy leads to the same job.
  if (reply.error.job ?? reply.meta.job_id) return reply;
  return { ...noReply(policy), meta: reply.meta };
}

function noReply({ mayWrite }: DeliveryPolicy): Failure {
  if (!mayWrite) return localFailure('TIMEOUT', 'No reply came in time. It is safe to try again.');
  return localFailure(
    'OUTCOME_UNKNOWN',
    'No reply came, and the request may have taken effect. ' +
      'Ask again with the same idempotency key to learn the outcome.',
  );
}
