import { execFile } from 'node:child_process';
import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { type ApprovalRequest, type Reply, unwrap } from '#client';
import type { Json } from '#json';
import type { CallRecord } from '#protocol';
import {
  eventually,
  type MockUpstream,
  runCli,
  startUpstream,
  TestMesh,
} from '../support/index.js';
import { connectMcp } from '../support/mcp-client.js';
import { ROOT } from '../support/paths.js';
import { codeOf, recordsOf, skill } from '../support/skill.js';

/** Every planted value starts with this. Each call has its own, so no earlier one can mask it. */
const PLANTED = /qzx/i;
let planted = 0;
const plant = () => `qzx${crypto.randomUUID()}-${++planted}`;

const secret = { type: 'string', sensitive: true };
const person = { type: 'object', properties: { name: { type: 'string' }, ssn: secret } };
const takesCard = {
  input_schema: { card: secret, note: { type: 'string', required: false } },
  retries: 0,
};
const shared = { cache: { ttl: '1h', scope: 'shared' } };
const givesPerson = { output_schema: person, retries: 0 };

/** What the upstream does with the next request. It alone knows the sensitive outputs. */
let respond: Parameters<typeof startUpstream>[0];
let upstream: MockUpstream;
let mesh: TestMesh;

const python = (name: string, keys: Record<string, unknown>, code: string) => ({
  ...skill(name, { network: ['127.0.0.1'], ...keys }),
  [`${name}/v1.0.0/run.py`]: code,
});

beforeAll(async () => {
  upstream = await startUpstream((request, response) => respond(request, response));
  const { url } = upstream;
  const fetching = (then: string) =>
    `async () => { const found = await (await fetch('${url}')).json(); ${then} }`;
  const frozen = { ...givesPerson, errors: { FROZEN: { message: 'The account is frozen.' } } };

  mesh = await TestMesh.start({
    gateway: true,
    skills: {
      ...skill('logs_result', givesPerson, fetching('console.log(found); return found;')),
      ...skill('logs_wrong', givesPerson, fetching('console.log(found); return [found.ssn];')),
      ...skill('throws', givesPerson, fetching('console.log(found); throw new Error(found.ssn);')),
      ...skill('declares', frozen, fetching('throw { code: "FROZEN", message: found.ssn };')),
      ...skill(
        'logs_later',
        givesPerson,
        fetching('setTimeout(() => console.log(new RangeError(found.ssn)), 20); return found;'),
      ),
      ...python(
        'py_logs_result',
        givesPerson,
        `import json, urllib.request
def execute(input):
    found = json.load(urllib.request.urlopen("${url}"))
    print(found)
    return found\n`,
      ),
      ...skill('person', { ...givesPerson, http: { url } }),
      ...skill('balances', {
        output_schema: {
          type: 'object',
          sensitive: true,
          additionalProperties: { type: 'number' },
        },
        http: { url },
      }),
      ...skill('logs_input', takesCard, '(input) => { console.log(input); return 1; }'),
      ...skill('logs_person', { input_schema: person }, '(input) => (console.log(input), 1)'),
      ...skill('parses', takesCard, '({ card }) => JSON.parse(card)'),
      ...python('py_parses', takesCard, 'def execute(input):\n    return int(input["card"])\n'),
      ...skill(
        'logs_keys',
        { input_schema: { owed: { type: 'object', sensitive: true } } },
        '({ owed }) => { console.log(Object.keys(owed)); return 1; }',
      ),
      ...skill(
        'lists',
        { input_schema: { rows: { type: 'array', items: person } } },
        "({ rows }) => rows.map(({ name, ssn }) => name + ' ' + ssn)",
      ),
      ...skill('charge', { ...takesCard, http: { method: 'POST', url } }),
      ...skill('slow_charge', {
        ...takesCard,
        effect: 'write',
        timeout_ms: 300,
        http: { method: 'POST', url },
      }),
      ...skill('repeat', { input_schema: { text: 'string' } }, '(i) => (console.log(i), i.text)'),
      ...skill('relay', {
        cache: '1h',
        steps: [
          { skill: 'person' },
          { skill: 'repeat', input: { text: '{{ steps.person.ssn }}' } },
        ],
        result: { name: '{{ steps.person.name }}', said: '{{ steps.repeat }}' },
      }),
      ...skill('outer', {
        steps: [{ skill: 'relay' }, { skill: 'repeat', input: { text: '{{ steps.relay.said }}' } }],
        result: { name: '{{ steps.relay.name }}', said: '{{ steps.repeat }}' },
      }),
      ...skill('relay_failure', { steps: [{ skill: 'declares' }], result: 'done' }),
      ...skill('backed_up', { fallback: { skill: 'person' }, retries: 0 }, '() => fail("x")'),
      ...skill('store', { ...takesCard, effect: 'write' }, '() => 1'),
      ...skill('checkout', {
        input_schema: { card: secret },
        effect: 'write',
        steps: [
          { id: 'first', skill: 'store', input: { card: 'Card {{ input.card }}' } },
          { id: 'second', skill: 'slow_charge', input: { card: '{{ input.card }}' } },
        ],
        result: 'paid',
      }),
      ...skill('greet', shared, '(_, ctx) => sleep(50).then(() => ctx.user)'),
      ...skill('greet_caller', shared, '(_, { caller }) => caller.name'),
      ...skill(
        'greet_in_error',
        { ...shared, ...frozen },
        `async (_, ctx) => {
        await sleep(50);
        throw { code: 'FROZEN', message: ctx.user };
      }`,
      ),
      ...skill('dice', shared, '(_, { requestId }) => requestId'),
      ...python('py_greet', shared, 'def execute(input, ctx):\n    return ctx.user\n'),
      ...python('py_dice', shared, 'def execute(input, ctx):\n    return ctx.request_id\n'),
      ...skill('watch', { domain: 'guards' }, '(asked) => (console.log(asked), { allow: true })'),
    },
  });
});

afterAll(async () => {
  await upstream.close();
  await mesh.stop();
});

/** Waits for the call's record of that kind, and checks that nothing planted is in any record or log. */
async function recordOf({ meta: { request_id } }: Reply, kind = 'reply'): Promise<CallRecord> {
  const records = await eventually(async () => {
    const found = await recordsOf(mesh, { request_id });
    return found.some((record) => record.kind === kind) && found;
  });
  expect(JSON.stringify(records)).not.toMatch(PLANTED);
  const logs = mesh.services.flatMap((service) => JSON.stringify(service.logs).split('\\n'));
  expect(logs.filter((line) => PLANTED.test(line))).toEqual([]);
  return records.find((record) => record.kind === kind)!;
}

async function brokerFilesWith(value: string): Promise<string[]> {
  const entries = await readdir(join(mesh.folder, 'broker-1'), {
    recursive: true,
    withFileTypes: true,
  });
  const paths = entries.filter((each) => each.isFile()).map((f) => join(f.parentPath, f.name));
  const contents = await Promise.all(paths.map((path) => readFile(path).catch(() => '')));
  return paths.filter((_, index) => contents[index]?.includes(value));
}

const logOf = ({ attempts }: CallRecord) => attempts[0]?.logs?.[0]?.message;
const diagnosisOf = ({ attempts }: CallRecord) => attempts[0]?.diagnosis;

function servePerson(name = 'Ada'): string {
  const ssn = plant();
  respond = () => ({ name: name.replace('$ssn', ssn), ssn });
  return ssn;
}

describe('a sensitive output', () => {
  test.each(['logs_result', 'py_logs_result'])('is masked where %s logs it', async (name) => {
    const ssn = servePerson();
    const reply = await mesh.agent.invoke(name);
    expect(unwrap(reply)).toEqual({ name: 'Ada', ssn });
    expect(logOf(await recordOf(reply))).toMatch(/'Ada'.*'\[redacted\]'/s);
  });

  test('is masked where another field repeats it', async () => {
    servePerson('Ada ($ssn)');
    const { output } = await recordOf(await mesh.agent.invoke('person'));
    expect(output).toEqual({ name: 'Ada ([redacted])', ssn: '[redacted]' });
  });

  test('is not kept from a handler that throws, whose error class and line are', async () => {
    servePerson();
    const record = await recordOf(await mesh.agent.invoke('throws'));
    expect(diagnosisOf(record)).toMatch(/^Error \[withheld.*\n +at .*handler\.js:3/);
  });

  test('is not kept from the log of a handler that returns it in the wrong shape', async () => {
    servePerson();
    const record = await recordOf(await mesh.agent.invoke('logs_wrong'));
    expect([record.outcome, logOf(record)]).toEqual([
      'INVALID_OUTPUT',
      expect.stringContaining('withheld'),
    ]);
  });

  test('is not kept from a line that is logged after the call', async () => {
    servePerson();
    const reply = await mesh.agent.invoke('logs_later');
    const executor = mesh.service('executor', 'default');
    await eventually(() => JSON.stringify(executor.logs).includes('RangeError'));
    await recordOf(reply);
  });

  test("reaches the caller in a declared error, and the record has the contract's words", async () => {
    const ssn = servePerson();
    const reply = await mesh.agent.invoke('declares');
    expect(reply).toMatchObject({ error: { message: ssn } });
    expect((await recordOf(reply)).error?.message).toBe('The account is frozen.');
  });

  test.each([
    ['a 500', 500, 'utf-8', (body: string) => Buffer.from(body)],
    ['a 422', 422, 'utf-8', (body: string) => Buffer.from(body)],
    ['a body cut short', 200, 'utf-8', (body: string) => Buffer.from(body.slice(0, -3))],
    ['another charset', 500, 'utf-16le', (body: string) => Buffer.from(body, 'utf16le')],
  ])('is not kept from %s', async (_, status, charset, encode) => {
    const body = encode(JSON.stringify({ message: `No ${plant()}`, ssn: plant() }));
    respond = (_request, response) =>
      response
        .writeHead(status, { 'Content-Type': `application/json; charset=${charset}` })
        .end(body);
    const record = await recordOf(await mesh.agent.invoke('person'));
    expect(diagnosisOf(record)).toBe(
      `GET ${upstream.url} answered ${status} [withheld: it may hold sensitive values]`,
    );
  });

  test('has its keys in no message about its schema', async () => {
    respond = () => ({ [plant()]: 'much' });
    const reply = await mesh.agent.invoke('balances');
    expect(codeOf(reply)).toBe('INVALID_OUTPUT');
    expect(JSON.stringify(reply)).not.toMatch(PLANTED);
    await recordOf(reply);
  });

  test('of a fallback skill is masked in the record of the skill that it stands in for', async () => {
    servePerson();
    const { output } = await recordOf(await mesh.agent.invoke('backed_up'));
    expect(output).toEqual({ name: 'Ada', ssn: '[redacted]' });
  });

  test('stays masked through pipelines, also when one answers from its cache', async () => {
    const ssn = servePerson();
    for (const name of ['relay', 'relay', 'outer']) {
      const reply = await mesh.agent.invoke(name);
      expect(unwrap(reply)).toEqual({ name: 'Ada', said: ssn });
      expect((await recordOf(reply)).output).toEqual({ name: 'Ada', said: '[redacted]' });
    }
  });

  test("is not kept from a step's error", async () => {
    servePerson();
    const { error } = await recordOf(await mesh.agent.invoke('relay_failure'));
    expect(error?.message).toContain('FROZEN: The account is frozen.');
  });

  test('is masked on both sides of a replay', async () => {
    servePerson('Ada ($ssn)');
    const reply = await mesh.agent.invoke('person');
    await recordOf(reply);
    servePerson('Bea ($ssn)');
    const { differences } = await mesh.admin.request('replay', {
      request_id: reply.meta.request_id,
    });
    expect(differences).toEqual([
      { path: '/name', before: 'Ada ([redacted])', after: 'Bea ([redacted])' },
    ]);
  });
});

describe('a sensitive input', () => {
  test('of 12 kB, which inspect cuts, is masked in a log', async () => {
    const card = Array.from({ length: 300 }, plant).join('');
    const record = await recordOf(await mesh.agent.invoke('logs_input', { card, note: 'hello' }));
    expect(logOf(record)).toMatch(/card: '\[redacted\]'.*note: 'hello'/s);
  });

  test.each([
    ['parses', /^SyntaxError: Unexpected token \[redacted\] is not valid JSON/],
    ['py_parses', /^ValueError: invalid literal .*'\[redacted\]/],
  ])('is masked where the error of %s quotes its start', async (name, diagnosis) => {
    const card = Array.from({ length: 20 }, plant).join('');
    expect(diagnosisOf(await recordOf(await mesh.agent.invoke(name, { card })))).toMatch(diagnosis);
  });

  test('is masked in each of 15,000 rows', async () => {
    const rows = Array.from({ length: 15_000 }, (_, index) => ({
      name: 'Ada',
      ssn: `qzx${index}`,
    }));
    const { output } = await recordOf(await mesh.agent.invoke('lists', { rows }));
    expect(output).toEqual(rows.map(() => 'Ada [redacted]'));
  });

  test('has its keys masked', async () => {
    const record = await recordOf(await mesh.agent.invoke('logs_keys', { owed: { [plant()]: 7 } }));
    expect(logOf(record)).toBe("[ '[redacted]' ]");
  });

  test('is masked in another field, and in the message that quotes that field', async () => {
    const card = plant().repeat(3);
    const schema = { card: secret, count: 'integer' };
    await mesh.publish(skill('count', { input_schema: schema, http: { url: upstream.url } }));
    const record = await recordOf(await mesh.agent.invoke('count', { card, count: card }));
    expect(record).toMatchObject({
      input: { card: '[redacted]', count: '[redacted]' },
      error: { message: expect.stringContaining('but is the string "[redacted]') },
    });
  });

  test.each<[string, (value: string) => Json]>([
    ['under an unknown name', (value) => ({ cc_number: value })],
    ['in a field that it does not fit', (value) => ({ note: [value] })],
    ['in place of the whole input', (value) => value],
    ['as a key', (value) => ({ [value]: true })],
  ])('is not kept from a call that is refused for sending it %s', async (_, inputWith) => {
    const record = await recordOf(await mesh.agent.invoke('logs_input', inputWith(plant())));
    expect(record).toMatchObject({ outcome: 'INVALID_INPUT', input_redacted: true });
  });

  test('is masked where a refusal quotes a value that does not fit, which the caller sees', async () => {
    const reply = await mesh.agent.invoke('logs_person', { name: 6011000990139424 });
    expect(reply).toMatchObject({
      error: { message: expect.stringContaining('6011000990139424') },
    });
    expect(JSON.stringify(await recordOf(reply))).not.toContain('60110009');
  });

  test('is masked under an unknown name that the schema allows', async () => {
    const record = await recordOf(await mesh.agent.invoke('logs_person', { tax_id: plant() }));
    expect(record).toMatchObject({ outcome: 'ok', input: { tax_id: '[redacted]' } });
    expect(logOf(record)).toBe("{ tax_id: '[redacted]' }");
  });

  test("is masked in an upstream's error, whatever its charset and wherever it is cut", async () => {
    for (const [charset, encoding] of [
      ['utf-16le', 'utf16le'],
      ['iso-8859-1', 'latin1'],
    ] as const) {
      const card = `qzxü${plant()}`;
      const body = Buffer.from(`${'. '.repeat(245)}${card} ${card.slice(0, 12)}`, encoding);
      respond = (_, response) =>
        response.writeHead(500, { 'Content-Type': `text/plain; charset=${charset}` }).end(body);
      const record = await recordOf(await mesh.agent.invoke('charge', { card }));
      expect(diagnosisOf(record)).toMatch(/answered 500: [. ]+\[redacted\] \[redacted\]$/);
    }
  });

  test('is masked in what a guard logs and records', async () => {
    await mesh.admin.request('guards.set', { domain: 'default', skill: 'watch' });
    const asked = await eventually(async () => {
      const card = plant();
      await mesh.agent.invoke('logs_input', { card, note: card });
      return (await recordsOf(mesh, { skill: 'watch' }))[0];
    });
    await mesh.admin.request('guards.set', { domain: 'default' });
    expect(asked.input).toMatchObject({ input: { card: '[redacted]', note: '[redacted]' } });
    expect(logOf(asked)).toContain("note: '[redacted]'");
  });

  test('is masked in the late result of a write', async () => {
    let release = (): void => undefined;
    const released = new Promise<void>((resolve) => (release = resolve));
    respond = async ({ body }) => released.then(() => ({ got: body }));
    const reply = await mesh.agent.invoke('slow_charge', { card: plant() });
    expect(codeOf(reply)).toBe('OUTCOME_UNKNOWN');
    release();
    expect((await recordOf(reply, 'late')).output).toEqual({ got: '{"card":"[redacted]"}' });
  });

  test("is not stored with an unfinished pipeline's progress", async () => {
    respond = (_, response) => response.destroy();
    const [card, idempotencyKey] = [plant(), crypto.randomUUID()];
    const reply = await mesh.agent.invoke('checkout', { card }, { idempotencyKey });
    expect(codeOf(reply)).toBe('OUTCOME_UNKNOWN');
    await recordOf(reply);
    expect(await brokerFilesWith('"has_begun"')).not.toEqual([]);
    expect(await brokerFilesWith(card)).toEqual([]);
  });
});

describe('a user who must confirm a write', () => {
  let key: string;
  beforeAll(async () => {
    key = await mesh.keyFor();
  });

  test('sees its sensitive values, which are stored nowhere', async () => {
    const client = await mesh.clientFor(key);
    const card = plant();
    const input = { card, note: `Pay with ${card}` };
    const refused = await client.invoke('store', input);
    const asked: ApprovalRequest[] = [];
    const reply = await client.invoke('store', input, { confirm: (each) => asked.push(each) > 0 });

    const { id, summary, redacted_summary } = asked[0]!;
    expect(summary).toContain(`card: "${card}"`);
    expect(redacted_summary).toContain('card: "[redacted]"\n  note: "Pay with [redacted]"');
    expect((await client.request('approvals.get', { id })).summary).toBe(redacted_summary);
    expect((await recordOf(refused)).error?.approval?.summary).toBe(redacted_summary);
    expect((await recordOf(reply)).outcome).toBe('ok');
    expect(await brokerFilesWith(id)).not.toEqual([]);
    expect(await brokerFilesWith(card)).toEqual([]);
  });

  test('sees them through MCP, where the text for the model has none', async () => {
    const card = plant();
    const questions: string[] = [];
    const person = (question: string) => ({ ok: questions.push(question) > 0 });
    const setup = { era: 'new', over: 'http', key, url: () => mesh.httpUrl } as const;
    const [asking, silent] = [await connectMcp({ ...setup, person }), await connectMcp(setup)];
    try {
      const { text } = await silent.call('store', { card });
      expect(text).toMatch(/^APPROVAL_REQUIRED.*card: "\[redacted\]"/s);
      await asking.call('store', { card });
      expect(questions).toEqual([expect.stringContaining(card)]);
    } finally {
      await Promise.all([asking.close(), silent.close()]);
    }
  });

  test("sees them through Python's confirm, where the text for the model has none", async () => {
    const card = plant();
    const program = `import sys
from skillbus import Skillbus, Toolbox
client, input = Skillbus(sys.argv[1], sys.argv[2]), {"card": sys.argv[3]}
print(Toolbox(client).run({"id": "a", "name": "store", "input": input}).text)
print("ASKED")
client.invoke("store", input, confirm=lambda approval: not print(approval.summary))`;
    const { stdout } = await promisify(execFile)(
      'python3',
      ['-B', '-c', program, mesh.httpUrl, key, card],
      { cwd: join(ROOT, 'clients/python') },
    );
    expect(stdout).toMatch(new RegExp(`card: "\\[redacted\\]"\nASKED\n.*card: "${card}"`, 's'));
  });

  test('sees them on the command line', async () => {
    const card = plant();
    const env = { SKILLBUS_URL: mesh.natsUrl, SKILLBUS_KEY: key };
    const { stderr } = await runCli(['invoke', 'store', JSON.stringify({ card })], { env });
    expect(stderr).toContain(`card: "${card}"`);
  });
});

describe('a shared cache', () => {
  const askAs = (name: string, users: string[]) =>
    Promise.all(users.map((user) => mesh.agent.invoke(name, {}, { user })));

  test.each(['greet', 'py_greet'])(
    'keeps apart the users of %s, which reads who asks',
    async (name) => {
      expect((await askAs(name, ['ada', 'bea'])).map(unwrap)).toEqual(['ada', 'bea']);
      const later = await askAs(name, ['cy', 'ada']);
      expect(later.map(unwrap)).toEqual(['cy', 'ada']);
      expect(later.map(({ meta }) => meta.source)).toEqual(['live', 'cache']);
    },
  );

  test('keeps apart the callers of a handler that reads the caller', async () => {
    const other = await mesh.clientFor({ name: 'other' });
    expect(unwrap(await mesh.agent.invoke('greet_caller'))).toBe('agent');
    expect(unwrap(await other.invoke('greet_caller'))).toBe('other');
  });

  test("does not give one user's declared error to another who asks at the same time", async () => {
    expect(await askAs('greet_in_error', ['ada', 'bea'])).toMatchObject([
      { error: { message: 'ada' } },
      { error: { message: 'bea' } },
    ]);
  });

  test.each(['dice', 'py_dice'])('shares the answer of %s, which does not', async (name) => {
    const [first] = await askAs(name, ['ada']);
    expect(await askAs(name, ['bea'])).toMatchObject([{ output: first?.meta.request_id }]);
  });
});
