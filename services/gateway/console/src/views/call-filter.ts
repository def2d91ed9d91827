import {
  type AuditFilter,
  type AuditRecord,
  type CallRecord,
  COUNTS,
  FAILED_VERDICTS,
  UNCOUNTED_VERDICTS,
  type Verdict,
  VERDICTS,
} from '#protocol';
import { isPeriod, startOf } from '../figures/period.js';

export const TEXT_FILTERS = [
  'skill',
  'version',
  'caller',
  'user',
  'conversation',
  'request_id',
] as const;
/** These come with a link from a figure. */
export const COUNT_FILTERS = [
  'counted_as',
  'counted_error',
  'attempt_version',
  'attempt_outcome',
  'attempts',
] as const;
export const FILTERS = [
  ...TEXT_FILTERS,
  ...COUNT_FILTERS,
  'outcome',
  'period',
  'since',
  'until',
  'steps',
] as const;

/** As they stand in the address. */
export type Filters = Partial<Record<(typeof FILTERS)[number], string>>;

const ATTEMPTS: Partial<Record<string, Verdict[]>> = {
  failed: [...FAILED_VERDICTS],
  judged: VERDICTS.filter((verdict) => !UNCOUNTED_VERDICTS.includes(verdict)),
};

export function isFromFigure(filters: Filters): boolean {
  return COUNT_FILTERS.some((name) => filters[name]);
}

/** A figure counts steps too, and a request id should find its call whatever its kind. */
export function needsSteps(filters: Filters): boolean {
  return isFromFigure(filters) || filters.request_id !== undefined;
}

export function auditFilterOf(filters: Filters): AuditFilter {
  const { outcome, period, since, until, counted_error, attempt_version, attempt_outcome } =
    filters;
  const texts = TEXT_FILTERS.map((name) => [name, filters[name]?.trim()] as const);
  const starts = [since, isPeriod(period) ? startOf(period) : undefined].filter(Boolean);
  const withSteps = filters.steps !== undefined || needsSteps(filters);
  return {
    ...Object.fromEntries(texts.filter(([, value]) => value)),
    outcome,
    since: starts.sort().at(-1),
    until,
    kinds: withSteps ? ['reply', 'late', 'step', 'shadow'] : ['reply', 'late'],
    counted_as: COUNTS.find((count) => count === filters.counted_as),
    counted_error,
    attempt_version,
    attempt_outcome,
    attempt_verdicts: ATTEMPTS[filters.attempts ?? ''],
  };
}

export function isCall(record: AuditRecord): record is CallRecord {
  return record.kind !== 'admin' && record.kind !== 'search';
}
