import { z } from 'zod';
import { BEFORE_OUTPUT } from './messages.js';
import { question } from './questions.js';

const text = z.string();
const count = z.number().nonnegative().refine(Number.isInteger);
const personal = z.literal(true).optional();

const hostOutcome = z.discriminatedUnion('status', [
  z.strictObject({ status: z.literal('ok'), output_json: text, personal }),
  z.strictObject({
    status: z.literal('declared'),
    code: text,
    message: text.optional(),
    retry_after_ms: count.optional(),
    personal,
  }),
  z.strictObject({ status: z.literal('expired') }),
  z.strictObject({ status: z.literal('revoked') }),
  z.strictObject({ status: z.literal('output_too_large'), bytes: count, max_bytes: count }),
  z.strictObject({ status: z.literal(['threw', 'output_not_json']), diagnosis: text }),
]);

const fromHost = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('loaded') }),
  // Written before the handler is entered: without it, a call certainly did not run.
  z.strictObject({ type: z.literal('started'), id: count }),
  z.strictObject({ type: z.literal('ended'), id: count, outcome: hostOutcome }),
  z.strictObject({ type: z.literal('ask'), id: count, number: count, question }),
  z.strictObject({
    type: z.literal('progress'),
    id: count,
    fraction: z.number(),
    message: text.optional(),
  }),
  // The answer to `abort`, which shows that the process is not stuck.
  z.strictObject({ type: z.literal('responsive') }),
  z.strictObject({
    type: z.literal('log'),
    id: count.optional(),
    request_id: text.optional(),
    level: z.enum(['debug', 'info', 'warn', 'error']),
    message: text,
  }),
  // An error that nothing caught. With an id, that call cannot be expected to end.
  z.strictObject({ type: z.literal('uncaught'), id: count.optional(), diagnosis: text }),
  // The host cannot go on, and says why.
  z.strictObject({ type: z.literal('fatal'), diagnosis: text }),
]);

export type HostOutcome = z.infer<typeof hostOutcome>;
export type FromHost = z.infer<typeof fromHost>;

/** A handler can write to its host's channel, so every line is checked. Throws on a bad one. */
export function parseMessage(line: string): FromHost {
  const end = line.indexOf(BEFORE_OUTPUT);
  if (end < 0) return fromHost.parse(JSON.parse(line));
  const message = JSON.parse(line.slice(0, end)) as { outcome: { output_json: string } };
  message.outcome.output_json = line.slice(end + 1);
  return fromHost.parse(message);
}
