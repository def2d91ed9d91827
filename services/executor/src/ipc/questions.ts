import { z } from 'zod';

/** What a host may ask the executor during a call. handlers/answer-question.ts answers each kind. */
export const question = z.discriminatedUnion('kind', [
  z.strictObject({ kind: z.literal('checkpoint'), json: z.string() }),
  z.strictObject({ kind: z.literal('invoke'), skill: z.string(), input_json: z.string() }),
]);

export type Question = z.infer<typeof question>;
