import { Command } from '@commander-js/extra-typings';
import type { Skillbus } from '#client';
import { type HealthReport, type RequestOf, type SkillHealth, UNUSED_AFTER_DAYS } from '#protocol';
import { pointInTime } from '../arguments.js';
import { figure } from '../releases/format.js';
import { type JsonOption, note, print, printJson } from '../terminal/output.js';
import { withClient } from '../with-client.js';

const COLUMNS: Record<string, (skill: SkillHealth) => string> = {
  NAME: ({ name }) => name,
  CALLS: ({ calls }) => String(calls),
  SUCCESS: ({ success_percent }) => figure(success_percent, '%'),
  P95: ({ p95_ms }) => figure(p95_ms, ' ms'),
  FALLBACK: ({ fallback_percent }) => figure(fallback_percent, '%'),
  'BAD INPUT': ({ input_violation_percent }) => figure(input_violation_percent, '%'),
  'BAD OUTPUT': ({ output_violation_percent }) => figure(output_violation_percent, '%'),
  'TOP ERRORS': ({ top_errors }) =>
    top_errors.map(({ code, calls }) => `${code} ${calls}`).join(', '),
  'TOP CALLERS': ({ top_callers }) =>
    top_callers.map(({ caller, calls }) => `${caller.name} ${calls}`).join(', '),
};

export const healthCommand = new Command('health')
  .description('show how skills have fared, and which are no longer used')
  .argument('[name]')
  .option('--since <time>', 'a time, or an age such as 7d (default: 24h)', pointInTime)
  .action(health);

async function health(
  name: string | undefined,
  { json, since }: JsonOption & { since?: string },
): Promise<void> {
  const report = await withClient((client) => wholeReport(client, { name, since }));
  if (json) {
    printJson(report);
    return;
  }
  const { table } = await import('../terminal/table.js');
  const rows = report.skills.map((skill) => Object.values(COLUMNS).map((cell) => cell(skill)));
  note(`Since ${report.since}`, 'dim');
  print(table([Object.keys(COLUMNS), ...rows]).join('\n'));
  const unused = report.skills.filter((skill) => skill.unused).map((skill) => skill.name);
  if (unused.length > 0) print(`\nUnused for ${UNUSED_AFTER_DAYS} days: ${unused.join(', ')}`);
}

async function wholeReport(client: Skillbus, request: RequestOf<'health'>): Promise<HealthReport> {
  const { since, until, skills, next } = await client.request('health', request);
  if (next === undefined) return { since, until, skills };
  const rest = await wholeReport(client, { ...request, since, after: next });
  return { ...rest, since, skills: [...skills, ...rest.skills] };
}
