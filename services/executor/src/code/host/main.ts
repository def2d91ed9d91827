// The program of a JavaScript handler's process. Its Python twin is in services/executor/python.
import { pathToFileURL } from 'node:url';
import type { Handler } from '#client';
import { TransientMap } from '#transient';
import type { CallMessage, HostOutcome, LoadMessage } from '../messages.js';
import { listen, send, sendSoon } from './channel.js';
import { contextFor } from './context.js';
import { captureOutput, currentLog, Log } from './log.js';
import { describe, outcomeOfReturned, outcomeOfThrown } from './outcome.js';
import { prepareSurroundings } from './surroundings.js';

interface Skill extends LoadMessage {
  handler: Handler<unknown, unknown>;
}

const running = new TransientMap<number, AbortController>();
let loaded: Skill | undefined;

async function load(message: LoadMessage): Promise<void> {
  prepareSurroundings(message);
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

  const { id, request_id } = call;
  const { handler } = skill;
  const log = new Log({ id, request_id });
  const deadline = new AbortController();
  const context = contextFor(call, skill, log, deadline);

  running.set(id, deadline);
  send({ type: 'started', id });
  try {
    const output = await currentLog.run(log, handler, call.input, context);
    return outcomeOfReturned(output, skill.max_output_bytes);
  } catch (thrown) {
    return outcomeOfThrown(thrown, skill.error_codes);
  } finally {
    running.delete(id);
  }
}

function die(diagnosis: string): never {
  send({ type: 'fatal', diagnosis });
  process.exit(1);
}

captureOutput();
process.on('uncaughtException', (error) => die(describe(error)));

listen((message) => {
  if (message.type === 'load') {
    void load(message);
  } else if (message.type === 'abort') {
    running.get(message.id)?.abort(new DOMException('The deadline has passed.', 'TimeoutError'));
    send({ type: 'responsive' });
  } else if (loaded) {
    const { id } = message;
    // A write's outcome must not be lost to another call that brings the process down.
    const report = loaded.effect === 'write' ? send : sendSoon;
    void run(loaded, message).then((outcome) => report({ type: 'ended', id, outcome }));
  }
});
