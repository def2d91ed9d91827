import type { Labels } from './prometheus.js';

/** Series in promtool's notation, by their name and labels. Each is given to two replicas. */
export type Input = Record<string, string>;

export interface AlertCase {
  alert: string;
  /** The alert's own labels, when it fires. */
  labels: Labels;
  /** Between samples. Default: 1m. */
  interval?: string;
  /** Default: 30m. */
  at?: string;
  fires: Record<string, Input>;
  quiet: Record<string, Input>;
}

const A = 'skill="a"';
const CRITICAL = `skillbus_skill_info{${A},critical="true"}`;
const ORDINARY = `skillbus_skill_info{${A},critical="false"}`;
const DEPRECATED = `skillbus_deprecation_info{${A}}`;
const DEPRECATED_CALLS = `skillbus_deprecated_invocations_total{${A}}`;
const UNSETTLED = 'skillbus_jobs_stuck{reason="settlement"}';

const undos = (result: string) => `skillbus_job_undos_total{result="${result}"}`;
const perMinute = (events: number) => `0+${events}x30`;
const steady = (value: number | string) => `${value}+0x30`;

function replies(counts: Partial<Record<'answered' | 'failed' | 'refused', number>>): Input {
  const series = Object.entries(counts).map(
    ([fate, count]) => [`skillbus_replies_total{${A},fate="${fate}"}`, perMinute(count)] as const,
  );
  return Object.fromEntries(series);
}

const counter = (name: string, events: number): Input => ({
  [`skillbus_${name}_total{${A}}`]: perMinute(events),
});

const failing = (failed: number) => replies({ answered: 1000 - failed, failed });

const services = (changes: Record<string, string>): Input => {
  const all = { router: steady(1), registry: steady(1), audit: steady(1), ...changes };
  const present = Object.entries(all).filter(([, values]) => values !== '');
  return Object.fromEntries(
    present.map(([name, values]) => [`skillbus_service_ready{component="${name}"}`, values]),
  );
};

const store = (name: string, percent: number): Input => ({
  [`skillbus_store_bytes{store="${name}"}`]: steady(percent),
  [`skillbus_store_limit_bytes{store="${name}"}`]: steady(100),
});

const backlog = (values: string, limit = steady(100_000)): Input => ({
  skillbus_audit_backlog_bytes: values,
  skillbus_audit_stream_limit_bytes: limit,
});

/** Hourly samples of a counter, from its calls an hour on each of nine days. */
function days(rates: number[]): string {
  let total = 0;
  const hours = rates.flatMap((rate) => Array.from({ length: 24 }, () => (total += rate)));
  return [0, ...hours].join(' ');
}

export const ALERT_CASES: AlertCase[] = [
  {
    alert: 'SkillbusCriticalSkillFailing',
    labels: { skill: 'a' },
    fires: {
      'at 98.9%': { ...failing(11), [CRITICAL]: steady(1) },
      'with the registry down': { ...failing(11), [CRITICAL]: '1 1 stale' },
      'with no success at all': { ...replies({ failed: 1 }), [CRITICAL]: steady(1) },
    },
    quiet: {
      'at 99.1%': { ...failing(9), [CRITICAL]: steady(1) },
      'for another skill': { ...failing(11), [ORDINARY]: steady(1) },
      "for callers' mistakes": {
        ...replies({ answered: 10, failed: 0, refused: 1000 }),
        [CRITICAL]: steady(1),
      },
      'for one failure on each router': {
        ...replies({ answered: 1 }),
        [`skillbus_replies_total{${A},fate="failed"}`]: '0+0x24 1+0x5',
        [CRITICAL]: steady(1),
      },
    },
  },
  {
    alert: 'SkillbusSkillFailing',
    labels: { skill: 'a' },
    fires: {
      'at 94.9%': { ...failing(51), [ORDINARY]: steady(1) },
      'with nothing known of the skill': failing(51),
      'however many calls are refused': replies({ answered: 90, failed: 10, refused: 1000 }),
    },
    quiet: {
      'at 95.1%': { ...failing(49), [ORDINARY]: steady(1) },
      'beside the critical alert': { ...failing(51), [CRITICAL]: steady(1) },
    },
  },
  {
    alert: 'SkillbusSkillSlow',
    labels: { skill: 'a' },
    fires: { 'at 5.1%': { ...counter('attempts', 1000), ...counter('slow_attempts', 51) } },
    quiet: { 'at 4.9%': { ...counter('attempts', 1000), ...counter('slow_attempts', 49) } },
  },
  {
    alert: 'SkillbusFallbacksHigh',
    labels: { skill: 'a' },
    fires: { 'at 5.1%': { ...failing(0), ...counter('fallbacks', 51) } },
    quiet: { 'at 4.9%': { ...failing(0), ...counter('fallbacks', 49) } },
  },
  {
    alert: 'SkillbusInputViolationsHigh',
    labels: { skill: 'a' },
    fires: {
      'at 0.11%': {
        ...replies({ answered: 9989, refused: 11 }),
        ...counter('input_violations', 11),
      },
    },
    quiet: {
      'at 0.09%': { ...replies({ answered: 9991, refused: 9 }), ...counter('input_violations', 9) },
    },
  },
  {
    alert: 'SkillbusBreakerOpen',
    labels: { skill: 'a', version: '1.0.0' },
    fires: { 'while open': { [`skillbus_breaker_open{${A},version="1.0.0"}`]: steady(1) } },
    quiet: { 'when just opened': { [`skillbus_breaker_open{${A},version="1.0.0"}`]: '0+0x29 1' } },
  },
  {
    alert: 'SkillbusDomainWithoutExecutor',
    labels: { domain: 'orders' },
    fires: { 'when no router finds one': { 'skillbus_domain_served{domain="orders"}': steady(0) } },
    quiet: {
      'when one router finds one': {
        'skillbus_domain_served{domain="orders",pod="x"}': steady(0),
        'skillbus_domain_served{domain="orders",pod="y"}': steady(1),
      },
    },
  },
  {
    alert: 'SkillbusServiceDown',
    labels: { component: 'audit' },
    fires: {
      'when unready': services({ audit: steady(0) }),
      'when gone': services({ audit: '1 1 stale' }),
      'when never seen': services({ audit: '' }),
    },
    quiet: { 'without a gateway': services({}), 'in a restart': services({ audit: '1+0x28 0 0' }) },
  },
  {
    alert: 'SkillbusServiceDown',
    labels: { component: 'gateway' },
    fires: { 'when the gateway is gone': services({ gateway: '1 1 stale' }) },
    quiet: { 'with a gateway': services({ gateway: steady(1) }) },
  },
  {
    alert: 'SkillbusAuditStreamFilling',
    labels: {},
    fires: {
      'with 3.7 hours left': backlog(perMinute(400)),
      'when full and growing no more': backlog(steady(100_000)),
    },
    quiet: {
      'with 4.3 hours left': backlog(perMinute(350)),
      'while it drains': backlog('80000-1000x30'),
      'without a limit': backlog(perMinute(400), 'Inf '.repeat(31).trim()),
    },
  },
  {
    alert: 'SkillbusBrokerNotStoring',
    labels: {},
    fires: { 'while records are refused': { skillbus_audit_writable: steady(0) } },
    quiet: { 'once they are stored again': { skillbus_audit_writable: '0+0x27 1+0x2' } },
  },
  {
    alert: 'SkillbusStoreFilling',
    labels: { store: 'writes' },
    fires: { 'at 61%': store('writes', 61) },
    quiet: { 'at 59%': store('writes', 59), 'for the audit stream': store('audit', 61) },
  },
  {
    alert: 'SkillbusAuditLagging',
    labels: {},
    fires: { 'at 61 s': { skillbus_audit_lag_seconds: steady(61) } },
    quiet: { 'at 59 s': { skillbus_audit_lag_seconds: steady(59) } },
  },
  {
    alert: 'SkillbusArchiveFailing',
    labels: {},
    fires: { 'when each round fails': { skillbus_audit_archive_failures_total: perMinute(1) } },
    quiet: {
      'after one failed round': { skillbus_audit_archive_failures_total: '0+0x14 1+0x15' },
      'once it works again': { skillbus_audit_archive_failures_total: '0+1x15 15+0x14' },
    },
  },
  {
    alert: 'SkillbusJobsStuck',
    labels: { reason: 'settlement' },
    fires: { 'for one job': { [UNSETTLED]: steady(1) } },
    quiet: {
      'for none': { [UNSETTLED]: steady(0) },
      'while a late result may still come': { [UNSETTLED]: '0+0x27 1+0x2' },
      'once it is settled': { [UNSETTLED]: '1+0x27 0+0x2' },
    },
  },
  {
    alert: 'SkillbusUndoFailed',
    labels: {},
    at: '90m',
    fires: {
      'after one failed undo': { [undos('failed')]: '0+0x40 1+0x49' },
      'also if its router has restarted since': { [undos('failed')]: '0+0x40 1+0x9 0+0x39' },
    },
    quiet: {
      'for undos that work': { [undos('undone')]: '0+1x90', [undos('failed')]: '0+0x90' },
      'an hour later': { [undos('failed')]: '0+0x20 1+0x69' },
    },
  },
  {
    alert: 'SkillbusDeprecatedUseRising',
    labels: { skill: 'a' },
    interval: '1h',
    at: '9d',
    fires: {
      'when up by half': {
        [DEPRECATED_CALLS]: days([10, 10, 10, 10, 10, 10, 10, 10, 15]),
        [DEPRECATED]: '1+0x216',
      },
      'when an unused skill is called again': {
        [DEPRECATED_CALLS]: '_x200 0+5x16',
        [DEPRECATED]: '1+0x216',
      },
    },
    quiet: {
      'when level': {
        [DEPRECATED_CALLS]: days([10, 10, 10, 10, 10, 10, 10, 10, 11]),
        [DEPRECATED]: '1+0x216',
      },
      'on a Monday': {
        [DEPRECATED_CALLS]: days([2, 10, 10, 10, 10, 10, 2, 2, 10]),
        [DEPRECATED]: '1+0x216',
      },
      'when just deprecated': { [DEPRECATED_CALLS]: '_x200 0+5x16', [DEPRECATED]: '_x200 1+0x16' },
    },
  },
];
