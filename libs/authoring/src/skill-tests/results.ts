import { groupBy } from '#json';
import type { CaseLabel } from './test-case.js';

type Status = 'passed' | 'failed' | 'skipped' | 'shown';

export interface CaseResult extends CaseLabel {
  status: Status;
  /** Why it failed or was skipped, or what the caller got. */
  messages: string[];
  duration_ms: number;
}

export function resultOf(
  { skill, version, kind, name }: CaseLabel,
  status: Status,
  messages: string[],
  duration_ms = 0,
): CaseResult {
  return { skill, version, kind, name, status, messages, duration_ms };
}

export function countsOf(results: CaseResult[]): Record<Status, number> {
  const count = (wanted: Status): number =>
    results.filter(({ status }) => status === wanted).length;
  return {
    passed: count('passed'),
    failed: count('failed'),
    skipped: count('skipped'),
    shown: count('shown'),
  };
}

/** By skill and version, in the order of their first result. */
export function bySkill(results: CaseResult[]): Map<string, CaseResult[]> {
  return groupBy(results, ({ skill, version }) => [skill, version].join(' ').trim());
}
