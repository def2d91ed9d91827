import { sql } from 'kysely';
import { insertRows } from '../database/insert-rows.js';
import { asOnlyWriter } from '../database/positions.js';
import { type Connection, COUNTED_BY, isTimed } from '../database/schema.js';
import { searchKey } from '../database/search-key.js';
import { addBuckets, type Packed, CountTree } from './count-tree.js';
import { type CountTable, slotOf, SPANS } from './slots.js';

const SKILLS_PER_QUERY = 1000;

/** The counts of one slot of a table, by skill, version and the table's own columns. */
interface Slot {
  span: number;
  slot: number;
  tally: CountTree;
}

/**
 * Adds all that is queued to the tables of counts; call it before reading them. Seconds' worth at
 * once change far fewer rows than each commit of records would by itself.
 */
export async function rollUpCounts(database: Connection): Promise<void> {
  const any = database.selectFrom('noted_counts').select('position').limit(1);
  if (!(await any.executeTakeFirst())) return;
  await asOnlyWriter(database, async (transaction) => {
    const noted = new CountTree();
    const rows = await transaction.deleteFrom('noted_counts').returning('tally').execute();
    for (const { tally } of rows) noted.add(JSON.parse(tally) as Packed);
    for (const table of Object.keys(SPANS) as CountTable[]) {
      await addToTable(transaction, table, slotsOf(table, noted.of(table)));
    }
  });
}

function* slotsOf(table: CountTable, bySlot: CountTree): Generator<Slot> {
  let shorter = bySlot.entries().map(([slot, tally]) => [slot, storable(tally.pack())] as const);
  for (const span of SPANS[table]) {
    const summed = new CountTree();
    for (const [slot, packed] of shorter) summed.of(slotOf(Number(slot), span)).add(packed);
    const slots = summed.entries();
    shorter = slots.map(([slot, tally]) => [slot, tally.pack()]);
    for (const [slot, tally] of slots) yield { span, slot: Number(slot), tally };
  }
}

function storable(packed: Packed): Packed {
  if (typeof packed === 'number') return packed;
  return packed.map((each) => (typeof each === 'string' ? searchKey(each) : storable(each)));
}

async function addToTable(
  transaction: Connection,
  table: CountTable,
  slots: Iterable<Slot>,
): Promise<void> {
  const columns = ['skill', 'version', ...COUNTED_BY[table]];
  const key = ['span', 'slot', ...columns];
  const values: unknown[] = [];
  for (const { span, slot, tally } of slots) {
    // A database cannot add histograms, so the stored ones are added here and then replaced.
    if (isTimed(table)) await addStoredBuckets(transaction, table, { span, slot, tally });
    tally.walk(columns.length, (path, counts) => {
      values.push(span, slot, ...path, counts.total());
      if (isTimed(table)) values.push(String(counts.pack()));
    });
  }
  const update = isTimed(table)
    ? 'count = excluded.count, buckets = excluded.buckets'
    : `count = ${table}.count + excluded.count`;
  await insertRows(transaction, {
    into: table,
    columns: [...key, 'count', ...(isTimed(table) ? ['buckets'] : [])],
    values,
    onConflict: `(${key.join()}) do update set ${update}`,
  });
}

async function addStoredBuckets(
  transaction: Connection,
  table: 'attempt_counts' | 'reply_counts',
  { span, slot, tally }: Slot,
): Promise<void> {
  const skills = tally.entries().map(([skill]) => String(skill));
  for (let start = 0; start < skills.length; start += SKILLS_PER_QUERY) {
    const rows = await transaction
      .selectFrom(table)
      .select(['skill', 'version', 'outcome', 'buckets'])
      .select(sql.ref<string>(COUNTED_BY[table][0]).as('how'))
      .where('skill', 'in', skills.slice(start, start + SKILLS_PER_QUERY))
      .where((row) => row.and({ span, slot }))
      .execute();
    for (const { skill, version, how, outcome, buckets } of rows) {
      const changed = tally.find(skill)?.find(version)?.find(how)?.find(outcome);
      if (changed) addBuckets(changed, buckets);
    }
  }
}
