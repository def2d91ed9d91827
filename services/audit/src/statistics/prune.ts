import { BASELINE_MS } from '#protocol';
import { asOnlyWriter } from '../database/positions.js';
import type { Connection } from '../database/schema.js';
import { type CountTable, HOUR, keptSince, MINUTE, slotOf, SPANS } from './slots.js';
import { lastCallSlots } from './usage.js';

/** Few enough that indexing does not wait long. */
const SLOTS_PER_DELETE = 600;

export interface Pruning {
  now: number;
  /** When the oldest current step of a skill's rollouts began. Infinity if it has none. */
  stepStartOf(skill: string): number;
  stopping?: AbortSignal;
}

/** Deletes the counts that nothing will ask for again. */
export async function pruneCounts(database: Connection, pruning: Pruning): Promise<void> {
  for (const table of Object.keys(SPANS) as CountTable[]) {
    for await (const skill of skillsIn(database, table)) {
      for (const span of SPANS[table]) {
        const needed = await neededSince(database, { table, skill, span }, pruning);
        const cutoff = Math.min(keptSince(span, pruning.now), needed);
        while (await deleteOldest(database, { table, skill, span }, cutoff)) {
          if (pruning.stopping?.aborted) return;
        }
      }
    }
  }
}

interface Series {
  table: CountTable;
  skill: string;
  span: number;
}

/** What stays however old it is: a running step with its baseline, and a skill's last call. */
async function neededSince(
  database: Connection,
  { table, skill, span }: Series,
  pruning: Pruning,
): Promise<number> {
  if (table === 'attempt_counts') return slotOf(pruning.stepStartOf(skill) - BASELINE_MS, HOUR);
  if (table !== 'reply_counts' || span !== MINUTE) return Infinity;
  return (await lastCallSlots(database, [skill])).get(skill) ?? Infinity;
}

/** False when nothing is left from before the cutoff. */
async function deleteOldest(
  database: Connection,
  { table, skill, span }: Series,
  cutoff: number,
): Promise<boolean> {
  const oldest = await database
    .selectFrom(table)
    .select('slot')
    .where((row) => row.and({ skill, span }))
    .orderBy('slot')
    .limit(1)
    .executeTakeFirst();
  if (!oldest || oldest.slot >= cutoff) return false;
  await asOnlyWriter(database, (transaction) =>
    transaction
      .deleteFrom(table)
      .where((row) => row.and({ skill, span }))
      .where('slot', '<', Math.min(cutoff, oldest.slot + SLOTS_PER_DELETE * span))
      .execute(),
  );
  return true;
}

/** One step through the index for each, where `distinct` would read every row. */
async function* skillsIn(database: Connection, table: CountTable): AsyncGenerator<string> {
  const first = database.selectFrom(table).select('skill').orderBy('skill').limit(1);
  let row = await first.executeTakeFirst();
  while (row) {
    yield row.skill;
    row = await first.where('skill', '>', row.skill).executeTakeFirst();
  }
}
