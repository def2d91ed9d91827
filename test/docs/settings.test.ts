import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { globSync } from 'tinyglobby';
import { parse } from 'yaml';

const read = (path: string) => readFileSync(path, 'utf8');

/** Each variable's default, from the page that is generated from the declarations. */
const DEFAULTS = new Map(
  [...read('docs/reference/configuration.md').matchAll(/^\| `(\S+)` +\| `?([^`|]*)/gm)].map(
    ([, variable = '', value]) => [variable, value],
  ),
);

/** Streams and accounts of the broker, and the image tag in docker-compose.yml. */
const NOT_SETTINGS =
  /^SKILLBUS_(AUDIT(_\d+)?|NOTICES|RUNS|JOBS|ATTACHMENTS|ATTACHMENT_RECORDS|AGENTS|EXECUTORS|MESH|TAG)$/;

function isDeclared(name: string): boolean {
  return [...DEFAULTS.keys()].some((variable) => {
    // A template or a sentence may give only the start of a name.
    if (name.endsWith('_') && variable.startsWith(name)) return true;
    return new RegExp(`^${variable.replace('<NAME>', '\\w+')}(_FILE)?$`).test(name);
  });
}

test('every variable that the manual, the chart and the containers name is declared', () => {
  const files = globSync([
    'docs/**/*.md',
    'charts/**',
    'docker-compose.yml',
    '{,deploy/*}Dockerfile',
  ]);
  const undeclared = files.flatMap((file) =>
    (read(file).match(/\bSKILLBUS_[A-Z0-9_]+/g) ?? [])
      .filter((name) => !NOT_SETTINGS.test(name) && !isDeclared(name))
      .map((name) => `${file}: ${name}`),
  );

  expect(files).toEqual(expect.arrayContaining(['Dockerfile', 'charts/skillbus/values.yaml']));
  expect(undeclared).toEqual([]);
});

// externalNats.streamReplicas differs on purpose: the chart expects a cluster.
test.each([
  ['logLevel', 'LOG_LEVEL', 1],
  ['shutdownSeconds', 'SHUTDOWN_TIMEOUT_MS', 1000],
  ['audit.archive.retentionDays', 'AUDIT_RETENTION_DAYS', 1],
  ['audit.archive.region', 'S3_REGION', 1],
  ['audit.archive.addressing', 'S3_ADDRESSING', 1],
  ['audit.webhook.format', 'WEBHOOK_FORMAT', 1],
  ['audit.streamGiB', 'AUDIT_STREAM_BYTES', 2 ** 30],
  ['storeLimits.writesMiB', 'WRITES_BYTES', 2 ** 20],
  ['storeLimits.approvalsMiB', 'APPROVALS_BYTES', 2 ** 20],
  ['storeLimits.connectionsMiB', 'CONNECTIONS_BYTES', 2 ** 20],
  ['connections.timeoutSeconds', 'CONNECTION_TIMEOUT_MS', 1000],
  ['storeLimits.catalogMiB', 'CATALOG_BYTES', 2 ** 20],
  ['storeLimits.filesMiB', 'FILES_BYTES', 2 ** 20],
  ['partitions.audit', 'AUDIT_PARTITIONS', 1],
  ['partitions.writes', 'WRITE_PARTITIONS', 1],
  ['gateway.receiveTimeoutSeconds', 'HTTP_RECEIVE_TIMEOUT_MS', 1000],
  ['requireReview', 'REQUIRE_REVIEW', 1],
  ['storeLimits.runsMiB', 'RUNS_BYTES', 2 ** 20],
  ['jobs.maxQueued', 'MAX_QUEUED_JOBS', 1],
  ['jobs.notices', 'JOB_NOTICES', 1],
  ['repeatWindowMinutes', 'REPEAT_WINDOW_MS', 60_000],
  ['signIn.sessionMinutes', 'SESSION_MS', 60_000],
  ['signIn.oidc.scopes', 'OIDC_SCOPES', 1],
  ['signIn.oidc.groupsClaim', 'OIDC_GROUPS_CLAIM', 1],
])("the chart's %s has the default of SKILLBUS_%s", (path, variable, unit) => {
  const values: unknown = parse(read('charts/skillbus/values.yaml'));
  const value = path
    .split('.')
    .reduce((parent, key) => (parent as Record<string, unknown>)[key], values);

  expect(String(typeof value === 'number' ? value * unit : value)).toBe(
    DEFAULTS.get(`SKILLBUS_${variable}`),
  );
});
