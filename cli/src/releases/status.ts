import type { Decision, LineStatus, ReleaseStatus, VersionFigures } from '#protocol';
import { bar } from '../terminal/bar.js';
import { table } from '../terminal/table.js';
import { describeDeprecation, figure } from './format.js';

const SHOWN_VERSIONS = 8;
const SHOWN_DECISIONS = 5;

type RolloutStatus = NonNullable<LineStatus['rollout']>;

export function describeStatus(status: ReleaseStatus): string[] {
  const { name, domain, state, default_line, lines } = status;
  return [
    `${name} (${domain}): ${state}`,
    ...lines.flatMap((line) => ['', ...describeLine(line, line.line === default_line)]),
  ];
}

export function describeDecision({ at, action, version, by, reason }: Decision): string {
  return `${at.slice(0, 19)}Z  ${action} ${version}, by ${by}. ${reason}`;
}

function describeLine(line: LineStatus, isDefault: boolean): string[] {
  const { rollout, deprecation, decisions } = line;
  const traits = [isDefault && 'the default', deprecation && describeDeprecation(deprecation)];
  const body = [
    ...describeVersions(line),
    ...(rollout ? ['', ...describeRollout(rollout)] : []),
    ...(decisions.length > 0 ? [''] : []),
    ...decisions.slice(-SHOWN_DECISIONS).map(describeDecision),
  ];
  return [
    [`Line ${line.line}`, ...traits].filter(Boolean).join(', '),
    ...body.map((text) => text && `  ${text}`),
  ];
}

function describeVersions({ versions, rollout }: LineStatus): string[] {
  const { weight = 0, assessment } = rollout ?? {};
  const shown = versions.filter(
    ({ state }, index) =>
      state === 'live' || state === 'canary' || index >= versions.length - SHOWN_VERSIONS,
  );
  const rows = shown.map(({ version, state, commit = '', image = '' }) => {
    const isInTraffic = state === 'live' || state === 'canary';
    const share = isInTraffic ? shareOf(state === 'live' ? 100 - weight : weight) : '';
    const figures = isInTraffic ? assessment?.figures?.[state] : undefined;
    const origin = `${commit.slice(0, 12)} ${image}`;
    return [version, state.replace('_', ' '), share, figures ? describeFigures(figures) : origin];
  });
  const hidden = versions.length - shown.length;
  return [...(hidden > 0 ? [`(${hidden} earlier versions; --json has them)`] : []), ...table(rows)];
}

function describeFigures({
  calls,
  health_percent,
  declared_errors,
  p95_ms,
}: VersionFigures): string {
  if (calls === 0) return 'no calls yet';
  const declared = declared_errors > 0 ? `, ${declared_errors} declared errors` : '';
  return `${calls} calls, health ${figure(health_percent, '%')}, p95 ${figure(p95_ms, ' ms')}${declared}`;
}

function describeRollout({ plan, step, paused, assessment }: RolloutStatus): string[] {
  const position =
    'weight' in plan
      ? `Pinned at ${plan.weight}%`
      : `Step ${step + 1} of ${plan.steps.length} (${plan.steps.join(', ')}%)`;
  return [`${position}${paused ? ', paused' : ''}.`, ...(assessment ? [assessment.reason] : [])];
}

function shareOf(percent: number): string {
  return `${bar(percent)} ${figure(percent, '%')}`;
}
