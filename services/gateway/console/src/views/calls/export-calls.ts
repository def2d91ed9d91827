import type { AuditFilter, CallRecord } from '#protocol';
import { request } from '../../api/operations.js';
import { csvOf } from './csv.js';
import { isCall } from './filter.js';

export const MOST_EXPORTED = 10_000;

/** Saves the newest calls that match, and tells whether that was all of them. */
export async function exportCalls(filter: AuditFilter): Promise<{ isWhole: boolean }> {
  const records: CallRecord[] = [];
  let after: string | undefined;
  do {
    const limit = Math.min(1000, MOST_EXPORTED - records.length);
    const page = await request('audit.query', { ...filter, limit, after });
    records.push(...page.records.filter(isCall));
    after = page.next;
  } while (after !== undefined && records.length < MOST_EXPORTED);

  const link = document.createElement('a');
  link.href = URL.createObjectURL(new Blob([csvOf(records)], { type: 'text/csv' }));
  link.download = `skillbus-calls-${new Date().toISOString().slice(0, 10)}.csv`;
  link.click();
  URL.revokeObjectURL(link.href);
  return { isWhole: after === undefined };
}
