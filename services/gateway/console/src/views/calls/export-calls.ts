import { readTrail } from '../../api/trail.js';
import { type Filters, isCall } from '../call-filter.js';
import { csvOf } from './csv.js';
import { shownPages } from './use-calls.js';

export const MOST_EXPORTED = 10_000;

/** Saves the calls on screen and the older ones that match, and tells whether that was all of them. */
export async function exportCalls(filters: Filters): Promise<{ isWhole: boolean }> {
  const pages = await shownPages(filters);
  const shown = pages.flatMap(({ records }) => records);
  const next = pages.at(-1)?.next;
  const older = next && (await readTrail(next, MOST_EXPORTED - shown.length));
  const calls = shown.concat(older?.records ?? []).filter(isCall);

  const link = document.createElement('a');
  link.href = URL.createObjectURL(new Blob([csvOf(calls)], { type: 'text/csv' }));
  link.download = `skillbus-calls-${new Date().toISOString().slice(0, 10)}.csv`;
  link.click();
  URL.revokeObjectURL(link.href);
  return { isWhole: older?.next === undefined };
}
