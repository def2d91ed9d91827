import { bySkill, type CaseResult, countsOf } from '#authoring/skill-tests';
import { indent, oneLine } from '#authoring/text';
import { groupBy } from '#json';
import { print, type Tone } from '../terminal/output.js';

const STYLES: Record<CaseResult['status'], { mark: string; tone?: Tone }> = {
  passed: { mark: '✓', tone: 'green' },
  failed: { mark: '✗', tone: 'red' },
  skipped: { mark: '-', tone: 'yellow' },
  shown: { mark: '·' },
};

export function printResults(results: CaseResult[], verbose = false): void {
  for (const [label, own] of bySkill(results)) {
    const { failed, passed } = countsOf(own);
    const { mark } = STYLES[failed > 0 ? 'failed' : passed > 0 ? 'passed' : 'skipped'];
    print(`${mark} ${label}: ${summaryOf(own)}`);
    const told = own.filter(({ status }) => verbose || status !== 'passed');
    // One cause, such as code that does not build, is printed once.
    const alike = groupBy(told, (each) =>
      JSON.stringify(verbose || each.status === 'shown' ? each : [each.status, each.messages]),
    );
    for (const [first, ...others] of alike.values()) if (first) printCase(first, others.length);
  }
  print(`\n${summaryOf(results)}.`);
}

function printCase({ status, kind, name, messages }: CaseResult, more: number): void {
  const { mark, tone } = STYLES[status];
  print(`  ${mark} ${kind}: ${oneLine(name)}${more > 0 ? ` (and ${more} more)` : ''}`, tone);
  for (const message of messages) print(indent(message, 6));
}

function summaryOf(results: CaseResult[]): string {
  const counts = Object.entries(countsOf(results)).filter(([, count]) => count > 0);
  return counts.map(([status, count]) => `${count} ${status}`).join(', ') || 'No cases';
}
