import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { eventually, ROOT, TestMesh } from '../support/index.js';
import { skill, underLoad } from '../support/skill.js';
import { DASHBOARDS, interpolate, queriesOf } from './dashboard-files.js';
import { ALERTS_FILE, Prometheus } from './prometheus.js';

const QUERIES = DASHBOARDS.flatMap(queriesOf);
const METRIC = /\b(?:skillbus|process|nodejs)_\w+/g;

/** Does a little of everything that a panel shows, so that each has something to show. */
const TROUBLED = `async ({ n }) => {
  if (n % 10 === 1) fail('BUSY');
  if (n % 20 === 2) return 'no object';
  if (n % 20 === 3) fail('NO_SUCH_THING');
  return { n };
}`;

const troubled = skill(
  'troubled',
  {
    input_schema: { n: 'integer' },
    output_schema: { n: 'integer' },
    errors: { BUSY: { message: 'Busy.', retryable: true }, NO_SUCH_THING: { message: 'None.' } },
    retries: 1,
    cache: { ttl: '1m' },
    fallback: { value: { n: 0 } },
    dependencies: ['steady', 'broken', 'a payments API'],
  },
  TROUBLED,
);

const SKILLS = {
  ...troubled,
  ...skill('steady', { critical: true }, '() => 1'),
  ...skill('broken', { retries: 0 }, '() => fail("BOOM")'),
  ...skill('slow', { timeout_ms: 3000 }, '() => sleep(2420, 1)'),
  ...skill('crashing', { retries: 0 }, '() => process.exit(1)'),
  ...skill('old', { status: 'deprecated', replacement: 'steady' }, '() => 1'),
  ...skill('unused', {}, '() => 1'),
  ...skill('errand', { mode: 'job', steps: [{ skill: 'steady' }] }),
};

let mesh: TestMesh;
let prometheus: Prometheus;

function callFor(n: number): Promise<unknown> {
  const { agent } = mesh;
  if (n % 200 === 0) return agent.invoke('crashing');
  if (n % 50 === 25) return agent.invoke('errand');
  if (n % 50 === 0) return agent.invoke('slow');
  if (n % 7 === 0) return agent.invoke(['steady', 'broken', 'old', 'invented'][n % 4]!);
  if (n % 13 === 0) return agent.invoke('troubled', { n: n % 2 === 0 ? 'seven' : 4 });
  return agent.invoke('troubled', { n });
}

beforeAll(async () => {
  mesh = await TestMesh.start({ skills: SKILLS, routers: 2, gateway: true });
  await mesh.add('registry');
  await mesh.publish(skill('stranded', { domain: 'nowhere', http: { url: mesh.httpUrl } }));
  await mesh.publish({ ...skill('guide'), ...skill('guide', { version: '1.1.0' }) });
  await mesh.admin.request('rollout.start', { name: 'guide', version: '1.1.0', weight: 20 });

  const urls = mesh.services.map(({ url }) => url);
  prometheus = await Prometheus.start(mesh.folder, urls, [{}, { namespace: 'prod' }]);
  const enough = [
    'sum(increase(skillbus_slow_attempts_total{namespace=""}[1m])) > 5',
    'sum(increase(skillbus_slow_attempts_total{namespace="prod"}[1m])) > 5',
    'min(count_over_time(skillbus_handler_stops_total[1m])) > 5',
    'min(count_over_time(up[1m])) > 8',
    'min(sum by (namespace) (increase(skillbus_jobs_ended_total[1m]))) > 0',
  ];
  const call = (n: number) => Promise.all([callFor(n), n % 5 === 0 && mesh.agent.invoke('guide')]);
  await underLoad(4, call, () =>
    eventually(async () => (await prometheus.instant(enough.join(' and on () '))).length > 0, {
      timeoutMs: 90_000,
      intervalMs: 500,
    }),
  );
}, 180_000);

afterAll(async () => {
  await prometheus.stop();
  await mesh.stop();
});

describe.each([
  ['without a namespace', ''],
  ['with a namespace', 'prod'],
])('%s', (_, namespace) => {
  const fill = (text: string, skill = 'troubled') => {
    const time = { __rate_interval: '1m', __range: '1h' };
    return interpolate(text, { namespace, skill, version: '.*', domain: '.*', ...time });
  };

  async function panel(title: string, label: string, skill?: string) {
    const { expr } = QUERIES.find((query) => query.title === title)!;
    const samples = await prometheus.instant(fill(expr, skill));
    return Object.fromEntries(samples.map(({ labels, value }) => [labels[label] ?? '', value]));
  }

  test.each(QUERIES)('$title has data', async ({ title, expr, instant, legendFormat = '' }) => {
    const query = fill(expr, title.includes('Rollout') ? 'guide' : 'troubled');
    const samples = await (instant ? prometheus.instant(query) : prometheus.range(query));

    expect(samples.filter(({ value }) => Number.isFinite(value))).not.toEqual([]);
    const inLegend = legendFormat.match(/(?<=\{\{)\w+/g) ?? [];
    expect(Object.keys(samples[0]!.labels)).toEqual(expect.arrayContaining(inLegend));
  });

  test('each variable has its choices', async () => {
    const choices: Record<string, string[]> = {};
    for (const { name, query } of DASHBOARDS.flatMap(({ templating }) => templating.list)) {
      const [, series, label] = /^label_values\((.*), (\w+)\)$/.exec(query) ?? [];
      if (series) choices[name] = await prometheus.labelValues(fill(series, 'guide'), label!);
    }
    expect(choices).toEqual({
      namespace: ['prod'],
      domain: ['default', 'nowhere'],
      skill: expect.arrayContaining(['troubled', 'unused']),
      version: ['1.0.0', '1.1.0'],
    });
  });

  test('the fleet view gives each skill its colour', async () => {
    const [red, amber, green, idle] = [3, 2, 1, 0];
    expect(await panel('skillbus-fleet: Skills', 'skill')).toEqual({
      broken: red,
      stranded: red,
      troubled: amber,
      slow: amber,
      unused: idle,
      steady: green,
      old: green,
      guide: green,
      errand: green,
      crashing: expect.any(Number),
    });
    expect(await panel('skillbus-skill: Health', 'skill')).toEqual({ troubled: amber });
    expect(await panel('skillbus-skill: Dependencies', 'skill')).toEqual({
      broken: red,
      steady: green,
    });
  });

  test('replicas are added up where they count, and not where they repeat a fact', async () => {
    expect(await panel('skillbus-skill: Rollout weight', 'version', 'guide')).toEqual({
      '1.0.0': 80,
      '1.1.0': 20,
    });
    expect(await panel('skillbus-skill: Open breakers', 'version', 'broken')).toEqual({
      '1.0.0': 2,
    });
    expect(await panel('skillbus-mesh: Ready replicas', 'component')).toEqual({
      router: 2,
      registry: 2,
      audit: 1,
      gateway: 1,
      executor: 1,
    });
  });

  test.each([
    'Failed attempts',
    'Input violations',
    'Output violations',
    'Retries',
    'Fallbacks',
    'Cache hits',
  ])('%s shows a share between none and all', async (title) => {
    const { '1.0.0': share } = await panel(`skillbus-skill: ${title}`, 'version');
    expect(share).toBeGreaterThan(0);
    expect(share).toBeLessThan(0.5);
  });

  test('the alerts notice what is wrong with this mesh, and nothing else', async () => {
    const active = `ALERTS{namespace="${namespace}", skill!="crashing"}`;
    const names = (await prometheus.instant(active)).map(({ labels }) =>
      [labels.alertname, labels.skill ?? labels.domain ?? labels.component].join(' '),
    );
    // A burst in the backlog, in so short a history, can look like a trend.
    expect(names.filter((name) => !name.includes('AuditStreamFilling')).toSorted()).toEqual([
      'SkillbusBreakerOpen broken',
      'SkillbusDomainWithoutExecutor nowhere',
      'SkillbusFallbacksHigh troubled',
      'SkillbusInputViolationsHigh troubled',
      'SkillbusSkillFailing broken',
      'SkillbusSkillSlow slow',
    ]);
  });
});

test('every metric that a dashboard or an alert names exists', async () => {
  const text = [...QUERIES.map(({ expr }) => expr), readFileSync(ALERTS_FILE, 'utf8')].join('\n');
  const scraped = await prometheus.labelValues('{job=~".+"}', '__name__');
  expect([...new Set(text.match(METRIC))].filter((name) => !scraped.includes(name))).toEqual([]);
  expect((await prometheus.rules()).filter(({ health }) => health === 'err')).toEqual([]);
});

test('the manual lists every metric', async () => {
  const manual = readFileSync(join(ROOT, 'docs/reference/metrics.md'), 'utf8');
  const scraped = await Promise.all(mesh.services.map((service) => service.metrics()));
  const names = new Set(scraped.join('\n').match(/(?<=^# TYPE )skillbus_\w+/gm));
  expect([...names].filter((name) => !manual.includes(`\`${name}\``))).toEqual([]);
});

test('a name that a caller made up is in no label', async () => {
  const skills = await prometheus.labelValues('{job=~".+"}', 'skill');
  expect(skills).toContain('steady');
  expect(skills).not.toContain('invented');
});
