import { CompiledQuery } from 'kysely';
import type { Connection, Tables } from './schema.js';

const MOST_ROWS = 512;

export interface Insertion {
  into: keyof Tables;
  columns: string[];
  /** A text column whose values are given as UTF-8 bytes, which need no decoding. */
  utf8Column?: string;
  /** Row after row, in the order of the columns. */
  values: unknown[];
  /** The SQL that follows `on conflict`. */
  onConflict?: string;
}

const statements = new Map<string, string>();

/**
 * Gives the number of rows written. The query builder would cost more than the database does, and
 * with rows in powers of two, a few prepared statements serve every amount.
 */
export async function insertRows(transaction: Connection, insertion: Insertion): Promise<number> {
  const { columns, values } = insertion;
  let written = 0;
  for (let start = 0; start < values.length;) {
    const left = (values.length - start) / columns.length;
    const rows = Math.min(MOST_ROWS, 2 ** Math.floor(Math.log2(left)));
    const parameters = values.slice(start, (start += rows * columns.length));
    const query = CompiledQuery.raw(statementFor(insertion, rows), parameters);
    written += Number((await transaction.executeQuery(query)).numAffectedRows);
  }
  return written;
}

function statementFor({ into, columns, utf8Column, onConflict }: Insertion, rows: number): string {
  const head = `insert into ${into} (${columns.join()}) values`;
  const tail = onConflict === undefined ? '' : `on conflict ${onConflict}`;
  const key = `${head} ${rows} ${tail}`;
  let statement = statements.get(key);
  if (statement === undefined) {
    let parameter = 0;
    const value = (column: string): string =>
      column === utf8Column ? `cast($${++parameter} as text)` : `$${++parameter}`;
    const row = (): string => `(${columns.map(value).join()})`;
    statement = `${head} ${Array.from({ length: rows }, row).join()} ${tail}`;
    statements.set(key, statement);
  }
  return statement;
}
