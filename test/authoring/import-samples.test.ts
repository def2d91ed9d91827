import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { loadSkills } from '#contract/folder';
import type { Json, JsonObject } from '#json';
import type { Report } from '../../cli/src/import/report.js';
import {
  type MockUpstream,
  removeFolder,
  ROOT,
  startUpstream,
  temporaryFolder,
  TestMesh,
  writeFiles,
} from '../support/index.js';
import { runImport } from './import/run.js';
import { resolved, sampleOf } from './import/sample.js';

const SHARED = join(ROOT, '../shared');
const DOCUMENTS = { 'museum.yaml': 8, 'qdrant.json': 69, 'twilio-verify-v2.yaml': 57 };
const FORM = 'application/x-www-form-urlencoded';

type Content = Record<string, { schema?: Json }>;

interface Operation {
  operationId?: string;
  parameters?: Json[];
  requestBody?: { content: Content };
  responses: Record<string, { content?: Content }>;
}

if (!existsSync(SHARED)) console.warn(`Skipping the real documents: ${SHARED} is not there.`);

(existsSync(SHARED) ? describe : describe.skip)('real documents and samples', () => {
  const reports = new Map<string, Report>();
  const pathOf = (file: string) => join(SHARED, 'data/openapi/dev', file);
  let folder: string;
  let upstream: MockUpstream;
  let mesh: TestMesh;
  let answer: Json | undefined;

  beforeAll(async () => {
    folder = await temporaryFolder({
      'flat/risk_score_v2.md': '---\neffect: read\ninput_schema: { amount: number }\n---\nScores.',
      'flat/risk_score_v2.py': 'def execute(input):\n    return {"score": input["amount"] / 10}\n',
      'flat/deprecated/old.md': 'Is old.',
      'flat/deprecated/old.py': '',
    });
    upstream = await startUpstream((_, response) => answer ?? response.end());
    const skillsDir = join(folder, 'skills');
    const executor: Record<string, string> = {};
    for (const file of Object.keys(DOCUMENTS)) {
      const report = await runImport('openapi', skillsDir, pathOf(file));
      reports.set(file, report);
      for (const { kind, name } of report.settings) {
        if (kind === 'secret') executor[`SKILLBUS_SECRET_${name}`] = 'the-credential';
        else executor[`SKILLBUS_VAR_${name}`] = name.endsWith('_URL') ? upstream.url : 'user';
      }
    }
    reports.set(
      'contracts',
      await runImport('contract', skillsDir, join(SHARED, 'samples/import'), join(folder, 'flat')),
    );
    for (const name of ['air_quality', 'leave_balance']) {
      const from = join(SHARED, 'samples/native', name);
      const files = readdirSync(from).map(
        (file) => [file, readFileSync(join(from, file))] as const,
      );
      await writeFiles(join(skillsDir, name), Object.fromEntries(files));
    }
    mesh = await TestMesh.start({ skillsDir, audit: false, env: { executor } });
  }, 240_000);

  afterAll(async () => {
    await mesh.stop();
    await upstream.close();
    await removeFolder(folder);
  });

  it.each(Object.entries(DOCUMENTS))(
    'every operation of %s reaches a mock',
    async (file, count) => {
      const root = parse(readFileSync(pathOf(file), 'utf8')) as JsonObject;
      const { skills, skipped } = reports.get(file)!;
      expect(skills).toHaveLength(count);
      for (const { reason } of skipped) expect(reason).toMatch(/the API makes/);

      let called = 0;
      for (const [path, item] of Object.entries(
        root.paths as unknown as Record<string, Record<string, Operation>>,
      )) {
        for (const [method, operation] of Object.entries(item)) {
          const skill = skills.find(({ id }) => id === operation.operationId);
          if (skill) await expectFaithfulCall(skill.name, { method, path, operation, root });
          if (skill) called += 1;
        }
      }
      expect(called).toBe(count);
    },
    180_000,
  );

  /** The call is made from the document alone, and so is the mock's answer. */
  async function expectFaithfulCall(
    name: string,
    {
      method,
      path,
      operation,
      root,
    }: { method: string; path: string; operation: Operation; root: Json },
  ) {
    const parameters = (operation.parameters ?? []).map((each) => resolved(each, root));
    const valuesIn = (place: string) =>
      Object.fromEntries(
        parameters
          .filter((each) => each.in === place)
          .map((each) => [each.name as string, sampleOf(each.schema, root)]),
      );
    const [inPath, query, headers] = [valuesIn('path'), valuesIn('query'), valuesIn('header')];
    const [type, media] = Object.entries(operation.requestBody?.content ?? {})[0] ?? [];
    // The documents' multipart forms have one field, which is a file.
    const isUpload = type === 'multipart/form-data';
    const sample = media && sampleOf(media.schema, root);
    const [fileField = ''] = isUpload ? Object.keys(sample!) : [];
    const body = isUpload
      ? { [fileField]: await mesh.agent.attachments.upload({ name: 'a.txt', data: 'bytes' }) }
      : sample;
    const success = Object.entries(operation.responses).find(([status]) => status.startsWith('2'));
    const output = success?.[1].content?.['application/json'];
    answer = output && sampleOf(output.schema, root);

    const { input_schema } = await mesh.agent.request('describe', { name });
    const isWhole = 'body' in (((input_schema as JsonObject).properties ?? {}) as JsonObject);
    const input = {
      ...inPath,
      ...query,
      ...headers,
      ...(isWhole ? { body } : (body as JsonObject)),
    };
    const reply = await mesh.agent.invoke(name, input);
    expect({ name, error: reply.ok ? undefined : reply.error }).toEqual({ name });

    const sent = upstream.requests.at(-1)!;
    const url = new URL(sent.url, upstream.url);
    expect({
      method: sent.method,
      path: url.pathname,
      query: [...url.searchParams],
      type: sent.headers['content-type']?.replace(/; boundary=.*/, ''),
      body: isUpload
        ? /name="(\w+)"; filename="a.txt".*\r\n\r\n(\w+)/s.exec(sent.body)?.slice(1)
        : type === FORM
          ? [...new URLSearchParams(sent.body)]
          : sent.body && (JSON.parse(sent.body) as Json),
    }).toEqual({
      method: method.toUpperCase(),
      path: path.replace(/\{(\w+)\}/g, (_, key: string) =>
        encodeURIComponent(asText(inPath[key]!)),
      ),
      query: pairsOf(query),
      type,
      body: isUpload
        ? [fileField, 'bytes']
        : type === FORM
          ? pairsOf(body as JsonObject)
          : (body ?? ''),
    });
    for (const [key, value] of Object.entries(headers))
      expect(sent.headers[key.toLowerCase()]).toBe(asText(value));
  }

  it('imports each notation, and no deprecated folder', async () => {
    const { skills, skipped } = reports.get('contracts')!;
    expect(skipped).toEqual([{ id: join(folder, 'flat/deprecated'), reason: expect.any(String) }]);
    const loaded = await Promise.all(skills.map(({ path }) => loadSkills(path)));
    expect(loaded.flat().map(({ skill }) => skill?.contract)).toMatchObject([
      {
        name: 'get_invoice',
        version: '1.2.0',
        errors: { UPSTREAM_TIMEOUT: {} },
        dependencies: ['list_invoices'],
      },
      { name: 'stock_query', timeout_ms: 5000, fallback: [{ skill: 'stock_query_from_snapshot' }] },
      { name: 'summarize_ticket', input_schema: { properties: { text: { maxLength: 2000 } } } },
      { name: 'risk_score', version: '2.0.0' },
    ]);
    expect(skills[2]?.notes).toContainEqual(expect.stringContaining('不得使用方言'));
  });

  it.each([
    ['risk_score', { amount: 30 }, { score: 3 }],
    ['air_quality_query', { city: '杭州' }, { index: 42, level: 'good' }],
    ['leave_balance', { leave_type: 'sick' }, { days_left: 10 }],
  ])('runs %s', async (name, input, output) => {
    expect(await mesh.agent.invoke(name, input)).toMatchObject({
      output,
      meta: { source: 'live' },
    });
  });
});

function asText(value: Json): string {
  return typeof value === 'string' ? value : JSON.stringify(value);
}

function pairsOf(fields: JsonObject): string[][] {
  return Object.entries(fields).flatMap(([name, value]) =>
    [value].flat(1).map((item) => [name, asText(item)]),
  );
}
