import { z } from 'zod';

const json = z.string().refine((text) => JSON.parse(text) !== undefined);

/** What a host may ask the executor during a call. handlers/answer-question.ts answers each kind. */
export const question = z.discriminatedUnion('kind', [
  z.strictObject({ kind: z.literal('checkpoint'), json }),
  z.strictObject({ kind: z.literal('invoke'), skill: z.string(), input_json: json }),
]);

export type Question = z.infer<typeof question>;
