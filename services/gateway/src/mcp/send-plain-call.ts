import { PassThrough } from 'node:stream';
import type { FastifyReply } from 'fastify';
import { SkillbusError } from '#protocol';
import { answerPlainCall, type PlainCall, type Serving, meshErrorIn } from '#tools/mcp';
import { onHangUp } from '../delivery.js';

const KEEP_ALIVE_MS = 15_000;

const STREAM_HEADERS = {
  'Content-Type': 'text/event-stream',
  'Cache-Control': 'no-cache, no-transform',
  'X-Accel-Buffering': 'no',
};

/** Answers in JSON. If something must be sent before the result, it answers with an event stream. */
export async function sendPlainCall(
  serving: Serving,
  call: PlainCall,
  response: FastifyReply,
  { isSignIn }: { isSignIn: boolean },
): Promise<void> {
  const hungUp = new AbortController();
  onHangUp(response, () => hungUp.abort());
  let stream: PassThrough | undefined;
  const write = (frame: string): void => {
    if (hungUp.signal.aborted) return;
    if (!stream) void response.headers(STREAM_HEADERS).send((stream = new PassThrough()));
    stream.write(frame);
  };
  // So that no proxy ends a long call. Only a 2025 client has had to say that it takes a stream.
  const keepAlive =
    call.era === 'legacy' ? setInterval(write, KEEP_ALIVE_MS, ': keepalive\n\n') : undefined;

  const answer = await answerPlainCall(serving, call, {
    signal: hungUp.signal,
    notify: (notification) => write(eventOf({ jsonrpc: '2.0', ...notification })),
  });
  clearInterval(keepAlive);
  if (hungUp.signal.aborted) return;
  const error = isSignIn && !stream ? meshErrorIn(answer) : undefined;
  if (error?.code === 'UNAUTHENTICATED') throw new SkillbusError(error);
  if (!stream) return void response.send(answer);
  stream.end(eventOf(answer));
  await response;
}

function eventOf(message: object): string {
  return `event: message\ndata: ${JSON.stringify(message)}\n\n`;
}
