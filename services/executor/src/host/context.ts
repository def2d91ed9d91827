import type { HandlerContext } from '#client';
import type { CallMessage, LoadMessage } from '../ipc/messages.js';
import { ask } from './ask.js';
import { attachmentsFor } from './attachments.js';
import type { Log } from './log.js';
import { jsonOf } from './outcome.js';
import { progressReporter } from './progress.js';

const STATE = Symbol('state');

/** What the host keeps of a call, behind the context's accessors. */
export interface CallState {
  identity: Pick<HandlerContext, 'caller' | 'user' | 'userVerified'>;
  deadline: AbortController;
  connection?: { token: string };
  /** Set once the handler reads the caller or user, or calls a skill as them. Its answer is then cached only for them. */
  personal?: true;
}

type Context = HandlerContext & { [STATE]: CallState };

const ACCESSORS: PropertyDescriptorMap = {
  caller: trackingReads('caller'),
  user: trackingReads('user'),
  userVerified: trackingReads('userVerified'),
  // Making a signal takes longer than a quick handler runs, so it is left until one asks for it.
  signal: {
    enumerable: true,
    get(this: Context) {
      return this[STATE].deadline.signal;
    },
  },
};

function trackingReads(name: keyof CallState['identity']): PropertyDescriptor {
  return {
    enumerable: true,
    get(this: Context) {
      this[STATE].personal = true;
      return this[STATE].identity[name];
    },
    set(this: Context, value: unknown) {
      Object.assign(this[STATE].identity, { [name]: value });
    },
  };
}

const NO_CONNECTION = Object.defineProperty({ token: '' }, 'token', {
  enumerable: false,
  get() {
    throw new Error('ctx.connection.token needs `connection: NAME` in the contract.');
  },
});

const ignore = (): void => undefined;

export function contextFor(
  call: CallMessage,
  { secrets, variables, max_output_bytes, max_checkpoint_bytes }: LoadMessage,
  log: Log,
  state: CallState,
): HandlerContext {
  const { id, job } = call;
  const context: Omit<Context, keyof CallState['identity'] | 'signal'> = {
    requestId: call.request_id,
    idempotencyKey: call.idempotency_key,
    traceparent: call.traceparent,
    secrets,
    variables,
    connection: state.connection ?? NO_CONNECTION,
    log: log.forHandler(),
    progress: job ? progressReporter(id) : ignore,
    resumed: job?.checkpoint_json === undefined ? undefined : JSON.parse(job.checkpoint_json),
    async checkpoint(value) {
      await ask(id, {
        kind: 'checkpoint',
        json: jsonOf(value, max_checkpoint_bytes, 'checkpoint'),
      });
    },
    async invoke(skill: string, input: unknown = {}) {
      if (typeof skill !== 'string') throw new TypeError('ctx.invoke takes the name of a skill.');
      state.personal = true;
      return ask<never>(id, {
        kind: 'invoke',
        skill,
        input_json: jsonOf(input, max_output_bytes, 'input'),
      });
    },
    attachments: attachmentsFor(id),
    [STATE]: state,
  };
  return Object.defineProperties(context, ACCESSORS) as Context;
}
