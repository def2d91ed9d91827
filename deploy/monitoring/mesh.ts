import { BigValueTextMode } from '@grafana/grafana-foundation-sdk/common';
import { MappingType } from '@grafana/grafana-foundation-sdk/dashboard';
import { board, layOut, row } from './board.js';
import { figures, graph } from './panels.js';
import { conditions, inMesh, percentile, rate } from './queries.js';

const ready = inMesh('skillbus_service_ready');
const RED_AT_ZERO: Parameters<typeof figures>[1] = [
  [null, 'red'],
  [1, 'green'],
];
const LONGEST_FORECAST_S = 7 * 24 * 3600;

/** A figure of each Skillbus process. Other programs in the namespace have the same metrics. */
function ofReplicas(title: string, description: string, unit: string, figure: string) {
  const replicas = `group by (instance, component) (${ready})`;
  const query = `${replicas} * on (instance) group_left () max by (instance) (${figure})`;
  return graph({ title, description, unit, queries: { '{{component}} {{instance}}': query } });
}

export const mesh = board('skillbus-mesh', 'Skillbus / Mesh', 'The services that run the skills.');

layOut(mesh, [
  figures(
    {
      title: 'Ready replicas',
      description: 'Of each service that was seen in the last hour.',
      unit: 'none',
      queries: {
        '{{component}}': `sum by (component) (${ready}) or 0 * group by (component) (last_over_time(${ready}[1h]))`,
      },
      span: 10,
    },
    RED_AT_ZERO,
  ).textMode(BigValueTextMode.ValueAndName),
  figures(
    {
      title: 'Domains',
      description: 'Whether an executor answers, for each domain that needs one.',
      unit: 'bool_yes_no',
      queries: { '{{domain}}': `sort(max by (domain) (${inMesh('skillbus_domain_served')}))` },
      span: 10,
    },
    RED_AT_ZERO,
  ).textMode(BigValueTextMode.ValueAndName),
  figures({
    title: 'Pending approvals',
    description: 'Calls that wait for a person.',
    unit: 'none',
    // Each router reports the count for the whole mesh.
    queries: { pending: `max(${inMesh('skillbus_pending_approvals')})` },
    span: 4,
  }),

  row('Jobs'),
  graph({
    title: 'Unfinished jobs',
    description: 'A waiting job waits for a person, a pause or another try.',
    unit: 'short',
    queries: { '{{state}}': `max by (state) (${inMesh('skillbus_jobs')})` },
  }).min(0),
  graph({
    title: 'Stuck jobs',
    description: 'They need an operator to settle a step, or have been retried for ten minutes.',
    unit: 'short',
    queries: { '{{reason}}': `max by (reason) (${inMesh('skillbus_jobs_stuck')})` },
  }).min(0),
  graph({
    title: 'Jobs that ended',
    description: 'By how they ended.',
    unit: 'ops',
    queries: { '{{state}}': rate(inMesh('skillbus_jobs_ended_total'), 'state') },
  }).noValue('None'),
  graph({
    title: 'Job duration',
    description: "Each skill's 95th percentile, from start to end and with all waits.",
    unit: 's',
    queries: {
      '{{skill}}': percentile(0.95, inMesh('skillbus_job_duration_seconds_bucket'), 'skill'),
    },
  }).noValue('None'),
  graph({
    title: 'Undos',
    description: 'After a failed undo, its step is still in effect and must be reversed by hand.',
    unit: 'ops',
    queries: { '{{result}}': rate(inMesh('skillbus_job_undos_total'), 'result') },
  }),
  graph({
    title: 'Jobs taken over',
    description: 'By one router from another that died, stalled or stopped.',
    unit: 'ops',
    queries: { jobs: rate(inMesh('skillbus_job_takeovers_total')) },
  }),

  row('Audit'),
  graph({
    title: 'Audit lag',
    description: 'The age of the oldest record that waits to be indexed.',
    unit: 's',
    queries: { lag: `max(${inMesh('skillbus_audit_lag_seconds')})` },
    span: 6,
  }).min(0),
  graph({
    title: 'Audit stream in use',
    description: 'When the stream is full, routers refuse every call.',
    unit: 'percentunit',
    queries: { 'in use': conditions.auditFullness },
    span: 6,
  })
    .min(0)
    .axisSoftMax(0.01),
  figures(
    {
      title: 'Time until the audit stream is full',
      description: 'At its rate of growth in the last 10 minutes.',
      unit: 'dtdurations',
      queries: {
        left: `0 * (${conditions.auditFullness} > 0.99)\nor clamp_max(${conditions.secondsUntilAuditFull}, ${LONGEST_FORECAST_S})\nor 0 * ${conditions.auditFullness} + ${LONGEST_FORECAST_S}`,
      },
      span: 6,
    },
    [
      [null, 'red'],
      [4 * 3600, 'orange'],
      [24 * 3600, 'green'],
    ],
  )
    .mappings([
      {
        type: MappingType.ValueToText,
        options: { [LONGEST_FORECAST_S]: { text: 'Over a week' } },
      },
    ])
    .height(8),
  graph({
    title: 'Records indexed',
    description: 'By all audit replicas.',
    unit: 'ops',
    queries: { records: rate(inMesh('skillbus_audit_records_indexed_total')) },
    span: 6,
  }),

  row('Broker'),
  graph({
    title: 'Stores in use',
    description: 'Each against its limit. At 90% a store refuses new entries.',
    unit: 'percentunit',
    queries: { '{{store}}': conditions.storeFullness },
    span: 12,
  }).min(0),
  graph({
    title: 'Stored on the broker',
    description: 'On each node that holds a copy.',
    unit: 'bytes',
    queries: { '{{store}}': `max by (store) (${inMesh('skillbus_store_bytes')})` },
    span: 12,
  }).min(0),

  row('Executors'),
  graph({
    title: 'Queued calls',
    span: 6,
    description: 'Calls that wait for a free slot.',
    unit: 'short',
    queries: { '{{domain}}': `sum by (domain) (${inMesh('skillbus_executor_queued_calls')})` },
  }).min(0),
  graph({
    title: 'Handler processes',
    span: 6,
    description: 'Those that are running.',
    unit: 'short',
    queries: { '{{domain}}': `sum by (domain) (${inMesh('skillbus_handler_processes')})` },
  }).min(0),
  graph({
    title: 'Handler memory',
    span: 6,
    description: "Of its budget, on each domain's fullest executor. At 100% processes are stopped.",
    unit: 'percentunit',
    queries: {
      '{{domain}}': `max by (domain) (${inMesh('skillbus_handler_memory_bytes')} / ${inMesh('skillbus_handler_memory_budget_bytes')})`,
    },
  }).min(0),
  graph({
    title: 'Handler processes that ended',
    span: 6,
    description: 'By cause. The next call starts another.',
    unit: 'ops',
    queries: {
      '{{domain}}: {{cause}}': rate(inMesh('skillbus_handler_stops_total'), 'domain, cause'),
    },
  }).noValue('None'),

  row('Resources'),
  ofReplicas(
    'CPU',
    'As a share of one core, without handler processes.',
    'percentunit',
    `rate(${inMesh('process_cpu_seconds_total')}[$__rate_interval])`,
  ),
  ofReplicas(
    'Memory',
    'Resident, without handler processes.',
    'bytes',
    inMesh('process_resident_memory_bytes'),
  ),
  ofReplicas(
    'Event loop delay',
    'Its 99th percentile. Every call through the replica waits for it.',
    's',
    inMesh('nodejs_eventloop_lag_p99_seconds'),
  ),
]);
