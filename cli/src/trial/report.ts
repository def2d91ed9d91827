import { print, type Tone } from '../terminal/output.js';
import { indent, oneLine } from '../terminal/printable.js';
import type { CaseResult } from './case.js';

type Status = CaseResult['status'];

const LOOKS: Record<Status, { mark: string; tone?: Tone }> = {
  passed: { mark: '✓', tone: 'green' },
  failed: { mark: '✗', tone: 'red' },
  skipped: { mark: '-', tone: 'yellow' },
  shown: { mark: '·' },
};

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
  return grouped(results, ({ skill, version }) => [skill, version].join(' ').trim());
}

export function printResults(results: CaseResult[], verbose = false): void {
  for (const [label, own] of bySkill(results)) {
    const { failed, passed } = countsOf(own);
    const { mark } = LOOKS[failed > 0 ? 'failed' : passed > 0 ? 'passed' : 'skipped'];
    print(`${mark} ${label}: ${summaryOf(own)}`);
    const told = own.filter(({ status }) => verbose || status !== 'passed');
    // One cause, such as code that does not build, is told once.
    const alike = grouped(told, (each) =>
      JSON.stringify(verbose || each.status === 'shown' ? each : [each.status, each.messages]),
    );
    for (const [first, ...others] of alike.values()) if (first) printCase(first, others.length);
  }
  print(`\n${summaryOf(results)}.`);
}

function printCase({ status, kind, name, messages }: CaseResult, more: number): void {
  const { mark, tone } = LOOKS[status];
  print(`  ${mark} ${kind}: ${oneLine(name)}${more > 0 ? ` (and ${more} more)` : ''}`, tone);
  for (const message of messages) print(indent(message, 6));
}

function summaryOf(results: CaseResult[]): string {
  const counts = Object.entries(countsOf(results)).filter(([, count]) => count > 0);
  return counts.map(([status, count]) => `${count} ${status}`).join(', ') || 'No cases';
}

function grouped(
  results: CaseResult[],
  keyOf: (result: CaseResult) => string,
): Map<string, CaseResult[]> {
  const groups = new Map<string, CaseResult[]>();
  for (const result of results) {
    const key = keyOf(result);
    groups.set(key, [...(groups.get(key) ?? []), result]);
  }
  return groups;
}
