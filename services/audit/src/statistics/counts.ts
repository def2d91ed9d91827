import { sql } from 'kysely';
import { type AuditRecord, type CallRecord, fateOf, latencyBucket } from '#protocol';
import type { Connection, CountRow, Tables } from '../database/schema.js';
import { searchKey } from '../database/search-key.js';
import { type CountTable, cover, type Period, slotOf, SPANS } from './slots.js';

const ROWS_PER_STATEMENT = 256;

/** What is counted, without when and how often. */
export type Event<Table extends CountTable> = Omit<Tables[Table], 'span' | 'slot' | 'count'>;

/** The records must be new to the database, and in this transaction, so that each counts once. */
export async function addToCounts(transaction: Connection, records: AuditRecord[]): Promise<void> {
  // A late record tells of a call that has its reply, and no caller saw a shadow.
  const calls = records.filter(
    (record): record is CallRecord => record.kind === 'reply' || record.kind === 'step',
  );
  await add(transaction, 'attempt_counts', calls, attemptsOf);
  await add(transaction, 'reply_counts', calls, repliesOf);
  await add(transaction, 'caller_counts', calls, callersOf);
}

function attemptsOf({ skill, attempts }: CallRecord): Event<'attempt_counts'>[] {
  return attempts.map(({ version, verdict, outcome, duration_ms }) => {
    return { skill, version, verdict, outcome, bucket: latencyBucket(duration_ms) };
  });
}

/** A call without a version named no skill, and a repeat says nothing new about its skill. */
function repliesOf(record: CallRecord): Event<'reply_counts'>[] {
  const { skill, version, outcome = '', error, fallback, duration_ms } = record;
  if (!version || record.repeat_of !== undefined) return [];
  const counted = { skill, version, bucket: latencyBucket(duration_ms) };
  if (fallback && !error) return [{ ...counted, fate: 'degraded', outcome: fallback.reason }];
  return [{ ...counted, fate: fateOf(error), outcome }];
}

function callersOf({ skill, version, caller }: CallRecord): Event<'caller_counts'>[] {
  if (!version || !caller) return [];
  return [{ skill, version, caller_id: caller.id, caller_name: caller.name }];
}

async function add<Table extends CountTable>(
  transaction: Connection,
  table: Table,
  records: CallRecord[],
  eventsOf: (record: CallRecord) => Event<Table>[],
): Promise<void> {
  const rows = new Map<string, Omit<CountRow, 'skill' | 'version'>>();
  for (const record of records) {
    const at = Date.parse(record.at);
    for (const event of eventsOf(record).map(storable)) {
      const kind = JSON.stringify(Object.values(event));
      for (const span of SPANS[table]) {
        const slot = slotOf(at, span);
        const id = `${span} ${slot} ${kind}`;
        const row = rows.get(id) ?? { ...event, span, slot, count: 0 };
        row.count++;
        rows.set(id, row);
      }
    }
  }

  const all = [...rows.values()];
  const columns = Object.keys(all[0] ?? {});
  const names = (some: string[]) => sql.join(some.map((column) => sql.ref(column)));
  for (let start = 0; start < all.length; start += ROWS_PER_STATEMENT) {
    const values = all
      .slice(start, start + ROWS_PER_STATEMENT)
      .map((row) => sql`(${sql.join(Object.values(row))})`);
    await sql`
      insert into ${sql.table(table)} (${names(columns)}) values ${sql.join(values)}
      on conflict (${names(columns.filter((column) => column !== 'count'))})
      do update set count = ${sql.table(table)}.count + excluded.count
    `.execute(transaction);
  }
}

function storable<Fields extends object>(event: Fields): Fields {
  const fields = Object.entries(event).map(([name, value]: [string, unknown]) => [
    name,
    typeof value === 'string' ? searchKey(value) : value,
  ]);
  return Object.fromEntries(fields) as Fields;
}

/** How often each combination of these columns occurred for a skill, or for several, in a period. */
export async function sumCounts<
  Table extends CountTable,
  Column extends keyof Event<Table> & string,
>(
  database: Connection,
  table: Table,
  { skill, ...period }: Period & { skill: string | string[] },
  columns: Column[],
): Promise<(Pick<Event<Table>, Column> & { count: number })[]> {
  const skills = [skill].flat();
  if (skills.length === 0) return [];
  const names = sql.join(columns.map((column) => sql.ref(column)));
  const parts = cover(period, SPANS[table]).map(
    ({ span, since, until }) => sql`
      select ${names}, count from ${sql.table(table)}
      where skill in (${sql.join(skills)})
        and span = ${span} and slot >= ${since} and slot < ${until}`,
  );
  if (parts.length === 0) return [];
  const { rows } = await sql<Pick<Event<Table>, Column> & { count: number }>`
    select ${names}, cast(sum(count) as bigint) as count
    from (${sql.join(parts, sql` union all `)}) as parts group by ${names}
  `.execute(database);
  return rows;
}
