import { type AuditRecord, MEBIBYTE } from '#protocol';
import { BODY_BYTES, type Connection, type RecordRef } from '../database/schema.js';

/** Half of what the broker carries. A larger record has a page to itself. */
const PAGE_BYTES = 4 * MEBIBYTE;
/** One size, so that one prepared statement serves most queries. */
const RECORDS_PER_QUERY = 128;

/** A page ends after this many records that did not pass, so that one request's work is bounded. */
export const MOST_PASSED_OVER = 10_000;

export interface Page {
  records: AuditRecord[];
  /** The last record that it covers, when more may come after it. */
  cutAt?: RecordRef;
}

export type RecordRefs = Iterable<RecordRef[]> | AsyncIterable<RecordRef[]>;

type Sized = RecordRef & { bytes: number };

/** The first of these records that pass the test, in the same order. */
export async function loadPage(
  database: Connection,
  refs: RecordRefs,
  passes: (record: AuditRecord) => boolean,
  limit: number,
): Promise<Page> {
  const records: AuditRecord[] = [];
  let bytes = 0;
  let passedOver = 0;
  let cutAt: RecordRef | undefined;
  for await (const some of regrouped(refs, RECORDS_PER_QUERY, () => 1)) {
    // Records can be megabytes each, and no more than a page of them is read at once.
    const sized = await sizesOf(database, some);
    for await (const group of regrouped([sized], PAGE_BYTES, (ref) => ref.bytes)) {
      const bodies = await bodiesOf(database, group);
      for (const ref of group) {
        const body = bodies.get(ref.position);
        const record = body === undefined ? undefined : (JSON.parse(body) as AuditRecord);
        if (!record || !passes(record)) {
          if (++passedOver === MOST_PASSED_OVER) return { records, cutAt: ref };
          continue;
        }
        bytes += ref.bytes;
        if (cutAt && (records.length === limit || bytes > PAGE_BYTES)) return { records, cutAt };
        records.push(record);
        cutAt = ref;
      }
    }
  }
  return { records };
}

/** Each group ends with the item that brings its weight to `most`. */
async function* regrouped<Item>(
  lists: Iterable<Item[]> | AsyncIterable<Item[]>,
  most: number,
  weightOf: (item: Item) => number,
): AsyncGenerator<Item[]> {
  let group: Item[] = [];
  let weight = 0;
  for await (const list of lists) {
    for (const item of list) {
      group.push(item);
      weight += weightOf(item);
      if (weight < most) continue;
      yield group;
      [group, weight] = [[], 0];
    }
  }
  if (group.length > 0) yield group;
}

async function sizesOf(database: Connection, refs: RecordRef[]): Promise<Sized[]> {
  const rows = await recordsAt(database, refs).select(BODY_BYTES).execute();
  const sizes = new Map(rows.map(({ position, bytes }) => [position, bytes]));
  return refs.map((ref) => ({ ...ref, bytes: sizes.get(ref.position) ?? 0 }));
}

async function bodiesOf(database: Connection, refs: RecordRef[]): Promise<Map<number, string>> {
  const rows = await recordsAt(database, refs).select('body').execute();
  return new Map(rows.map(({ position, body }) => [position, body]));
}

function recordsAt(database: Connection, refs: RecordRef[]) {
  const positions = refs.map(({ position }) => position);
  return database.selectFrom('audit_records').select('position').where('position', 'in', positions);
}
