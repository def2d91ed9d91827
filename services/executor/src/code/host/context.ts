import type { HandlerContext } from '#client';
import type { CallMessage, LoadMessage } from '../messages.js';
import type { Log } from './log.js';

const DEADLINE = Symbol('deadline');

type Context = HandlerContext & { [DEADLINE]: AbortController };

/** Making a signal takes longer than a quick handler runs, so it is left until one asks for it. */
const LAZY_SIGNAL: PropertyDescriptor = {
  enumerable: true,
  get(this: Context) {
    return this[DEADLINE].signal;
  },
};

export function contextFor(
  call: CallMessage,
  { secrets, variables }: LoadMessage,
  log: Log,
  deadline: AbortController,
): HandlerContext {
  const context: Omit<Context, 'signal'> = {
    requestId: call.request_id,
    idempotencyKey: call.idempotency_key,
    caller: call.caller,
    user: call.user,
    traceparent: call.traceparent,
    secrets,
    variables,
    log: log.forHandler(),
    [DEADLINE]: deadline,
  };
  return Object.defineProperty(context, 'signal', LAZY_SIGNAL) as Context;
}
