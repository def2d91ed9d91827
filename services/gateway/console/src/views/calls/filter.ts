import type { AuditFilter, AuditRecord, CallRecord } from '#protocol';
import { isPeriod, startOf } from '../../figures/period.js';

export const TEXT_FILTERS = [
  'skill',
  'version',
  'caller',
  'user',
  'conversation',
  'request_id',
] as const;
export const FILTERS = [...TEXT_FILTERS, 'outcome', 'period', 'steps'] as const;

/** As they stand in the address. */
export type Filters = Partial<Record<(typeof FILTERS)[number], string>>;

export function auditFilterOf(filters: Filters): AuditFilter {
  const { outcome, period, steps } = filters;
  const texts = TEXT_FILTERS.map((name) => [name, filters[name]?.trim()] as const);
  return {
    ...Object.fromEntries(texts.filter(([, value]) => value)),
    outcome,
    since: isPeriod(period) ? startOf(period) : undefined,
    kinds: steps ? ['reply', 'late', 'step', 'shadow'] : ['reply', 'late'],
  };
}

export function isCall(record: AuditRecord): record is CallRecord {
  return record.kind !== 'admin' && record.kind !== 'search';
}
