import { outputTooLarge, type RunOutcome } from '#protocol';
import { failure, type Run } from '#worker';
import type { CallMessage, HostOutcome } from '../ipc/messages.js';

/** `revoked`: the call was taken back before the process began it, so another may run it. */
export type CallEnd = RunOutcome | { status: 'revoked' };

/** The input is JSON already, so it is spliced in. */
export function callLine(id: number, { request, userToken }: Run): string {
  const { request_id, idempotency_key, caller, user, user_verified, traceparent, deadline, job } =
    request;
  const call: Omit<CallMessage, 'input'> = {
    type: 'call',
    id,
    request_id,
    idempotency_key,
    caller,
    user,
    user_verified,
    traceparent,
    deadline,
    job,
    token: userToken?.current.token,
  };
  return `${JSON.stringify(call).slice(0, -1)},"input":${request.input_json}}`;
}

export function endOf(outcome: HostOutcome): CallEnd {
  switch (outcome.status) {
    case 'ok':
    case 'declared':
    case 'revoked':
      return outcome;
    case 'expired':
      return failure('expired', 'no');
    case 'output_too_large':
      return outputTooLarge(outcome.bytes, outcome.max_bytes);
    default:
      return failure(outcome.status, 'yes', outcome.diagnosis);
  }
}
