import { z } from 'zod';
import { ATTACHMENT_OPERATIONS } from '#protocol';

const json = z.string().refine((text) => JSON.parse(text) !== undefined);

/** What a host may ask the executor during a call. handlers/answer-question.ts answers each kind. */
export const question = z.discriminatedUnion('kind', [
  z.strictObject({ kind: z.literal('checkpoint'), json }),
  z.strictObject({ kind: z.literal('invoke'), skill: z.string(), input_json: json }),
  // The router checks the request.
  z.strictObject({
    kind: z.literal('attachments'),
    operation: z.enum(ATTACHMENT_OPERATIONS),
    request: z.looseObject({}),
  }),
]);

export type Question = z.infer<typeof question>;
