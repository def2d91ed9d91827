import { BY_SKILL, Conditions, selectorFor } from './conditions.js';

interface Definition {
  expr: string;
  lasting: string;
  severity: 'critical' | 'warning' | 'info';
  summary: string;
  description: string;
}

const SKILL = '{{ $labels.skill }}';
const SHARE = '{{ $value | humanizePercentage }}';
const HOURS_OF_NOTICE = 4;

const when = new Conditions(selectorFor());

/** Relative, as each team keeps the manual somewhere else. Put its address in front. */
function alert(name: string, { expr, lasting, severity, ...text }: Definition) {
  const runbook_url = `docs/guides/runbook.md#${name.toLowerCase()}`;
  const annotations = { ...text, runbook_url };
  return { alert: name, expr, for: lasting, labels: { severity }, annotations };
}

const skills = [
  alert('SkillbusCriticalSkillFailing', {
    expr: when.criticalFailing,
    lasting: '2m',
    severity: 'critical',
    summary: `The critical skill ${SKILL} succeeds in under 99% of calls`,
    description: `${SHARE} of its calls failed in the last 10 minutes.`,
  }),
  alert('SkillbusSkillFailing', {
    expr: when.otherFailing,
    lasting: '5m',
    severity: 'warning',
    summary: `${SKILL} succeeds in under 95% of calls`,
    description: `${SHARE} of its calls failed in the last 10 minutes.`,
  }),
  alert('SkillbusSkillSlow', {
    expr: when.slow,
    lasting: '5m',
    severity: 'warning',
    summary: `The p95 of ${SKILL} is over 80% of its timeout`,
    description: `${SHARE} of its attempts took that long in the last 10 minutes.`,
  }),
  alert('SkillbusFallbacksHigh', {
    expr: when.fallingBack,
    lasting: '5m',
    severity: 'warning',
    summary: `Over 5% of the answers of ${SKILL} are degraded`,
    description: `${SHARE} of its answers came from a fallback in the last 10 minutes.`,
  }),
  alert('SkillbusInputViolationsHigh', {
    expr: when.miscalled,
    lasting: '5m',
    severity: 'warning',
    summary: `Over 0.1% of the calls to ${SKILL} break its contract`,
    description: `${SHARE} of its calls were refused as INVALID_INPUT in the last 10 minutes.`,
  }),
  alert('SkillbusBreakerOpen', {
    expr: when.breakerOpen,
    lasting: '1m',
    severity: 'warning',
    summary: `The breaker of ${SKILL} {{ $labels.version }} is open`,
    description: 'At least one router has stopped sending calls to this version.',
  }),
];

const mesh = [
  alert('SkillbusDomainWithoutExecutor', {
    expr: when.domainUnserved,
    lasting: '1m',
    severity: 'critical',
    summary: 'The domain {{ $labels.domain }} has no executor',
    description: 'Its skills answer UNAVAILABLE, or fall back.',
  }),
  alert('SkillbusServiceDown', {
    expr: serviceDown(),
    lasting: '2m',
    severity: 'critical',
    summary: 'No {{ $labels.component }} replica is ready',
    description: 'Run skillbus doctor. If every service is down at once, look at the broker.',
  }),
  alert('SkillbusAuditStreamFilling', {
    // A stream that is full grows no more, and has no time left.
    expr: `0 * (${when.auditFullness} > 0.9)\nor ${when.secondsUntilAuditFull} < ${HOURS_OF_NOTICE} * 3600`,
    lasting: '5m',
    severity: 'critical',
    summary: 'The audit stream is filling up, and then every call is refused',
    description:
      '{{ if $value }}At this rate it is full in {{ $value | humanizeDuration }}.' +
      '{{ else }}It is over 90% full.{{ end }}',
  }),
  alert('SkillbusBrokerNotStoring', {
    expr: 'min by (namespace) (skillbus_audit_writable) == 0',
    lasting: '1m',
    severity: 'critical',
    summary: 'The broker does not store audit records, so calls are refused',
    description: "Its disk or the audit stream may be full. A router's /readyz says which.",
  }),
  alert('SkillbusStoreFilling', {
    // A caller that fills one alone is refused from 72%.
    expr: `${when.storeFullness} > 0.6`,
    lasting: '5m',
    severity: 'warning',
    summary: "The broker's store {{ $labels.store }} is filling up",
    description: `It is ${SHARE} full. New entries are refused at 90%, and a large caller's sooner.`,
  }),
  alert('SkillbusAuditLagging', {
    expr: 'max by (namespace) (skillbus_audit_lag_seconds) > 60',
    lasting: '5m',
    severity: 'warning',
    summary: 'The audit index is behind',
    description: 'Receipts are {{ $value | humanizeDuration }} late, and rollouts hold still.',
  }),
  alert('SkillbusArchiveFailing', {
    // A round is tried each minute, so one failure has left the window before this lasts.
    expr: 'sum by (namespace) (increase(skillbus_audit_archive_failures_total[10m])) > 0',
    lasting: '20m',
    severity: 'warning',
    summary: 'Audit records cannot be moved to the archive',
    description: "They stay in the database, which grows. The audit service's log says why.",
  }),
];

const jobs = [
  alert('SkillbusJobsStuck', {
    // Each router reports the count for the whole mesh.
    expr: 'max by (namespace, reason) (skillbus_jobs_stuck) > 0',
    lasting: '5m',
    severity: 'warning',
    summary: 'Jobs are stuck, waiting for a {{ $labels.reason }}',
    description: '{{ $value }} of them cannot go on. The console lists them under Jobs.',
  }),
  alert('SkillbusUndoFailed', {
    // It is one event, so the window is what keeps the alert in sight.
    expr: 'sum by (namespace) (increase(skillbus_job_undos_total{result="failed"}[1h])) > 0',
    lasting: '1m',
    severity: 'critical',
    summary: 'A failed workflow could not undo one of its steps',
    description: 'What that step did is still in effect, and a person must reverse it.',
  }),
];

const trends = [
  alert('SkillbusDeprecatedUseRising', {
    expr: deprecatedUseRising(),
    lasting: '1h',
    severity: 'info',
    summary: `Use of the deprecated skill ${SKILL} is rising`,
    description: 'It had {{ $value | printf "%.0f" }} calls in the last day.',
  }),
];

/** A mesh can do without a gateway, so that is missed only if there was one lately. */
function serviceDown(): string {
  const seen = (matchers = ''): string => `last_over_time(skillbus_service_ready${matchers}[1h])`;
  const required = ['router', 'registry', 'audit'].map(
    (name) => `label_replace(group by (namespace) (${seen()}), "component", "${name}", "", "")`,
  );
  const gateway = `group by (namespace, component) (${seen('{component="gateway"}')})`;
  const expected = [...required, gateway].join('\n  or ');
  return `(\n  ${expected}\n)\nunless on (namespace, component) skillbus_service_ready == 1`;
}

/** Against the day before and the week before, so that a Monday is not a rise. */
function deprecatedUseRising(): string {
  const calls = (offset = ''): string =>
    `sum by (${BY_SKILL}) (increase(skillbus_deprecated_invocations_total[1d]${offset}))`;
  return [
    `${calls()} >= 10`,
    `unless ${calls()} <= 1.2 * ${calls(' offset 1d')}`,
    `unless ${calls()} <= 1.2 * ${calls(' offset 1w')}`,
    // Until then there is no whole day to compare with.
    `and on (${BY_SKILL}) last_over_time(skillbus_deprecation_info[1h] offset 2d)`,
  ].join('\n');
}

export const RULE_GROUPS = [
  { name: 'skillbus.skills', rules: skills },
  { name: 'skillbus.mesh', rules: mesh },
  { name: 'skillbus.jobs', rules: jobs },
  { name: 'skillbus.trends', interval: '4m', rules: trends },
];
