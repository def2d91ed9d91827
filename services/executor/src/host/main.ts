// The program of a JavaScript handler's process. The one for Python is in services/executor/python.
import { pathToFileURL } from 'node:url';
import type { Handler } from '#client';
import { InFlightMap } from '#transport/in-flight';
import type {
  AbortMessage,
  CallMessage,
  HostOutcome,
  LoadMessage,
  TokenMessage,
} from '../ipc/messages.js';
import { receiveAnswer } from './ask.js';
import { isRevoked, listen, send, sendSoon } from './channel.js';
import { type CallState, contextFor } from './context.js';
import { captureOutput, currentLog, Log } from './log.js';
import { describe, outcomeOfReturned, outcomeOfThrown } from './outcome.js';
import { prepareRuntime } from './prepare-runtime.js';

interface Skill extends LoadMessage {
  handler: Handler<unknown, unknown>;
}

/** The message and the name of `ctx.signal.reason`. */
const ABORT_REASONS: Record<AbortMessage['reason'], [string, string]> = {
  timed_out: ['The deadline has passed.', 'TimeoutError'],
  cancelled: ['The job was cancelled.', 'AbortError'],
  handed_on: ['The job will go on in another executor.', 'AbortError'],
};

const running = new InFlightMap<number, { id: number; log: Log; state: CallState }>();
let loaded: Skill | undefined;

async function load(message: LoadMessage): Promise<void> {
  prepareRuntime(message);
  const module = (await import(pathToFileURL(message.entry).href)) as { default?: unknown };
  // CommonJS that was compiled from a module has its default export one level down.
  const handler = (module.default as typeof module | undefined)?.default ?? module.default;
  if (typeof handler !== 'function') {
    return die('The handler exports no function. Write "export default (input, ctx) => output".');
  }
  Object.freeze(message.secrets);
  Object.freeze(message.variables);
  loaded = { ...message, handler: handler as Skill['handler'] };
  send({ type: 'loaded' });
}

async function run(skill: Skill, call: CallMessage): Promise<HostOutcome> {
  if (Date.now() >= call.deadline) return { status: 'expired' };

  const { id, request_id, caller, user, user_verified: userVerified = false } = call;
  const { handler } = skill;
  const log = new Log({ id, request_id });
  const deadline = new AbortController();
  const state: CallState = { identity: { caller, user, userVerified }, deadline };
  if (call.token !== undefined) state.connection = { token: call.token };
  const context = contextFor(call, skill, log, state);

  send({ type: 'started', id });
  if (isRevoked(id)) return { status: 'revoked' };
  running.set(id, { id, log, state });
  try {
    const output = await currentLog.run(log, handler, call.input, context);
    return markPersonal(state, outcomeOfReturned(output, skill.max_output_bytes));
  } catch (thrown) {
    return markPersonal(state, outcomeOfThrown(thrown, skill.error_codes));
  } finally {
    running.delete(id);
  }
}

function markPersonal({ personal }: CallState, outcome: HostOutcome): HostOutcome {
  if (outcome.status === 'ok' || outcome.status === 'declared') outcome.personal = personal;
  return outcome;
}

function answer(skill: Skill, call: CallMessage, report: typeof send): void {
  void run(skill, call).then((outcome) => report({ type: 'ended', id: call.id, outcome }));
}

function replaceToken({ id, token }: TokenMessage): void {
  const connection = running.get(id)?.state.connection;
  if (connection) connection.token = token;
}

function die(diagnosis: string): never {
  send({ type: 'fatal', diagnosis });
  process.exit(1);
}

/** The other calls go on, and the executor replaces the process afterwards. */
function reportUncaught(error: unknown, origin: NodeJS.UncaughtExceptionOrigin): void {
  if (!loaded) die(describe(error));
  // A callback that threw may have been the one to settle its call. Nothing awaited a rejection.
  const log = origin === 'uncaughtException' ? currentLog.getStore() : undefined;
  const call = running.values().find((each) => each.log === log);
  send({ type: 'uncaught', id: call?.id, diagnosis: describe(error) });
}

captureOutput();
process.on('uncaughtException', reportUncaught);

listen((message) => {
  if (message.type === 'load') {
    void load(message);
  } else if (message.type === 'answer') {
    receiveAnswer(message);
  } else if (message.type === 'token') {
    // In a later turn, like the start of a write, so that it cannot overtake its call.
    setImmediate(replaceToken, message);
  } else if (message.type === 'abort') {
    running
      .get(message.id)
      ?.state.deadline.abort(new DOMException(...ABORT_REASONS[message.reason]));
    send({ type: 'responsive' });
  } else if (loaded) {
    // A write's outcome must not be lost to another call that brings the process down. So each
    // starts in its own turn, and one that ends within it is reported before the next begins.
    if (loaded.effect === 'write') setImmediate(answer, loaded, message, send);
    else answer(loaded, message, sendSoon);
  }
});
