import { v4 as uuid } from 'uuid';
import type { Reply } from '#protocol';
import { digestOf } from './digest.js';
import { canonicalText } from './exact-json.js';
import { kept } from './kept.js';

/** What makes two runs the same write. */
export interface Write {
  skill: string;
  /** JSON text. */
  input: string;
  user?: string;
  version?: string;
}

interface Unsettled {
  key: string;
  /** False while every run of it is known to have been refused. */
  mayHaveRun: boolean;
}

const unsettledOf = (skill: string) => kept<Partial<Record<string, Unsettled>>>(`writes.${skill}`);

function idOf({ version, user, input }: Write): string {
  return digestOf(JSON.stringify([version, user, canonicalText(input)]));
}

/** A write keeps its key until its outcome is final, so sending it again cannot do it twice. */
export async function withIdempotencyKey(
  write: Write,
  send: (idempotencyKey: string) => Promise<Reply>,
): Promise<Reply> {
  const earlier = unsettledOf(write.skill).read()?.[idOf(write)];
  const { key, mayHaveRun } = earlier ?? { key: uuid(), mayHaveRun: false };
  // The page may be reloaded before the reply comes.
  keep(write, { key, mayHaveRun: true });
  const reply = await send(key);
  if (reply.ok || reply.meta.settled) keep(write, undefined);
  else keep(write, { key, mayHaveRun: mayHaveRun || isUnknown(reply) });
  return reply;
}

/** A job keeps the write's key past the reply to its call. After its end, the next run is a new write. */
export function noteJobEnd(write: Write, reply: Reply): void {
  const earlier = unsettledOf(write.skill).read()?.[idOf(write)];
  if (earlier) keep(write, isUnknown(reply) ? { ...earlier, mayHaveRun: true } : undefined);
}

function isUnknown(reply: Reply): boolean {
  return !reply.ok && reply.error.code === 'OUTCOME_UNKNOWN';
}

function keep(write: Write, entry: Unsettled | undefined): void {
  const store = unsettledOf(write.skill);
  store.write({ ...store.read(), [idOf(write)]: entry });
}

/** Whether this write, or else another of its skill, was sent from this tab and has an unknown outcome. */
export function unknownOutcomeFor(write: Write): 'same' | 'other' | undefined {
  const unsettled = unsettledOf(write.skill).read() ?? {};
  if (!Object.values(unsettled).some((each) => each?.mayHaveRun)) return undefined;
  return unsettled[idOf(write)]?.mayHaveRun ? 'same' : 'other';
}
