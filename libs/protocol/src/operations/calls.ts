import { z } from 'zod';
import type { Json } from '#json';
import type { Replay } from '../replay.js';
import { list, matching, text } from './fields.js';
import { type Operation, operation, output } from './operation.js';

const common = { service: 'router', roles: ['agent', 'publisher'], repeatable: true } as const;

/** Its request is a skill's input, which the skill's contract describes. */
const invoke: Operation<Json, Json, Json> = {
  summary: "Call a skill. The body is the skill's input, and an empty body means `{}`.",
  service: 'router',
  roles: ['agent', 'publisher'],
  repeatable: false,
  output: output("The skill's output."),
};

export const CALLS = {
  invoke,

  'calls.cancel': operation({
    ...common,
    summary: 'Cancel a call. A read is stopped, but a write that has begun continues.',
    broadcast: true,
    request: {
      call_id: text().describe("The call's `Call-Id` header."),
      job: z
        .boolean()
        .optional()
        .describe('Also cancel the job that the call was answered with, in the last few minutes.'),
    },
    output: output<null>('`null`.'),
  }),

  'calls.acknowledge': operation({
    ...common,
    summary:
      "Say that a write's answer has reached the model, so that the same call may run again.",
    request: { ack_id: text(512).describe("The reply's `meta.ack_id`.") },
    output: output<null>('`null`.'),
  }),

  replay: operation({
    summary: 'Make a recorded call again on any version, and compare the answers.',
    service: 'router',
    roles: ['publisher'],
    repeatable: false,
    request: {
      request_id: text().describe('The call to repeat.'),
      version: text()
        .optional()
        .describe('A version or a range. Without it, the version that a caller would get now.'),
      ignore: list(matching(/^\/.{0,255}$/s, 'a path, such as /items/*/eta'), { max: 100 })
        .default([])
        .describe('JSON pointers to parts of the output to skip. `*` is any item or field.'),
      allow_write: z.boolean().default(false).describe('Replay a write, which takes effect again.'),
    },
    output: output<Replay>('The `verdict`, the calls `before` and `after`, and `differences`.'),
  }),
};
