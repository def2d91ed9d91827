import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { type IncomingMessage, request } from 'node:http';
import { text as readText } from 'node:stream/consumers';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import type { Skillbus } from '#client';
import { Toolbox } from '#tools';
import { aiSdkTools } from '#tools/ai-sdk';
import { eventually, type MockUpstream, startUpstream, TestMesh } from '../support/index.js';
import { connectMcp, MCP_CLIENTS, type McpCaller, type McpSetup } from '../support/mcp-client.js';
import { codeOf, recordsOf, skill } from '../support/skill.js';

let upstream: MockUpstream;
let mesh: TestMesh;
let attendedKey: string;
let attended: Skillbus;
const clients: McpCaller[] = [];
/** By note: the upstream holds its answer until this is resolved. */
const gates = new Map<string, Promise<void>>();
const hangUps = new Set<string>();

function hold(note: string): () => void {
  let open!: () => void;
  gates.set(note, new Promise((resolve) => (open = resolve)));
  return open;
}

const runs = (note: string) => upstream.requests.filter(({ body }) => body.includes(note)).length;
const started = (note: string, count = 1) => eventually(() => runs(note) >= count);
const newNote = () => randomUUID();

beforeAll(async () => {
  upstream = await startUpstream(async ({ url, body }, response) => {
    const { note } = JSON.parse(body) as { note: string };
    const run = runs(note);
    response.once('close', () => response.writableFinished || hangUps.add(note));
    await gates.get(note);
    if (url === '/drop') return response.destroy();
    return { run: url === '/garble' ? 'first' : run };
  });
  const fields = {
    input_schema: { note: 'string', copies: { type: 'integer', default: 1 } },
    output_schema: { run: 'integer' },
  };
  const write = (name: string, path: string) =>
    skill(name, {
      ...fields,
      effect: 'write',
      timeout_ms: 60_000,
      http: { method: 'POST', url: upstream.url + path },
    });
  const skills = {
    ...write('save', '/save'),
    ...write('save_dropped', '/drop'),
    // For a test whose faults, added to the others', would open the breaker.
    ...write('save_dropped_apart', '/drop'),
    ...write('save_garbled', '/garble'),
    ...skill(
      'look',
      { ...fields, timeout_ms: 60_000, variables: ['UPSTREAM'] },
      `async (input, { signal, variables }) =>
        (await fetch(variables.UPSTREAM, { method: 'POST', body: JSON.stringify(input), signal })).json()`,
    ),
    ...skill('look_twice', {
      input_schema: fields.input_schema,
      timeout_ms: 60_000,
      steps: [{ id: 'one', skill: 'look', input: { note: '{{ input.note }}' } }],
    }),
  };
  const executor = { SKILLBUS_VAR_UPSTREAM: upstream.url };
  mesh = await TestMesh.start({ skills, gateway: true, routers: 2, env: { executor } });
  await mesh.add('gateway');
  attendedKey = await mesh.keyFor();
  attended = await mesh.clientFor(attendedKey);
}, 120_000);

afterAll(async () => {
  await Promise.all(clients.map((client) => client.close()));
  await mesh.stop();
  await upstream.close();
});

/** Each request goes to another gateway than the one before. */
async function open(setup: Pick<McpSetup, 'era' | 'over'> & Partial<McpSetup>): Promise<McpCaller> {
  let turn = 0;
  const url = () => mesh.replicas('gateway')[turn++ % 2]!.url;
  const client = await connectMcp({ key: mesh.agentKey, url, ...setup });
  clients.push(client);
  return client;
}

async function giveUpOn(client: McpCaller, name: string, note: string): Promise<void> {
  const patience = new AbortController();
  const calling = client.call(name, { note }, { signal: patience.signal });
  await started(note);
  patience.abort();
  await expect(calling).rejects.toThrow();
}

/** Resolves once the router has the call and it has waited a while, as progress shows. */
async function waiting(client: McpCaller, note: string) {
  let isWaiting = false;
  const result = client.call('save', { note }, { onprogress: () => (isWaiting = true) });
  await eventually(() => isWaiting);
  return { result };
}

function callOf(name: string, note: string, id: string = randomUUID()) {
  return { id, function: { name, arguments: JSON.stringify({ note }) } };
}

describe.each(MCP_CLIENTS)('the $era MCP client over $over', (setup) => {
  let client: McpCaller;

  beforeAll(async () => {
    client = await open(setup);
  });

  it('gets the first outcome when it times out and calls again, and can then write anew', async () => {
    const note = newNote();
    const release = hold(note);
    await expect(client.call('save', { note }, { timeout: 700 })).rejects.toThrow(/timed out/i);
    const { result } = await waiting(client, note);
    release();
    const { text, meta } = await result;
    expect(runs(note)).toBe(1);
    // On a busy machine the first call may be cancelled before it begins, and the second then runs.
    expect(text).toMatch(meta.deduplicated ? /^\{"run":1\}\nREPEAT.*new call/ : /^\{"run":1\}$/);

    expect((await client.call('save', { note })).text).toBe('{"run":2}');
    expect((await client.call('save', { note })).text).toBe('{"run":3}');
  });

  it('gets an answer that it missed, though the write had ended', async () => {
    const note = newNote();
    const release = hold(note);
    await giveUpOn(client, 'save', note);
    await client.call('look', { note: newNote() });
    release();
    await eventually(async () => {
      const records = await recordsOf(mesh, { skill: 'save' });
      return records.some(
        ({ input, outcome }) => JSON.stringify(input).includes(note) && outcome === 'ok',
      );
    });
    expect((await client.call('save', { note })).text).toMatch(/^\{"run":1\}\nREPEAT/);
    expect(runs(note)).toBe(1);
  });

  it.each([
    ['save_dropped', 'OUTCOME_UNKNOWN'],
    ['save_garbled', 'INVALID_OUTPUT'],
  ])('does not run %s again until a person says so', async (name, code) => {
    const note = newNote();
    expect((await client.call(name, { note })).error?.code).toBe(code);
    await client.call(name, { note });
    const { text, error } = await client.call(name, { note });
    expect([error?.code, runs(note)]).toEqual([code, 1]);
    expect(text).toContain(`REPEAT`);
    expect(text).toContain(`must grant the approval ${error!.second_run!.id}`);

    await mesh.agent.request('approvals.grant', { id: error!.second_run!.id });
    expect((await client.call(name, { note })).meta.deduplicated).toBeUndefined();
    expect((await client.call(name, { note })).meta.deduplicated).toBe(true);
    expect(runs(note)).toBe(2);
  });

  it.each(['look', 'look_twice'])(
    "aborts the handler's signal when it cancels %s",
    async (name) => {
      const note = newNote();
      hold(note);
      await giveUpOn(client, name, note);
      await eventually(() => hangUps.has(note));
    },
  );

  it('is told that an unknown tool is an invalid parameter', async () => {
    await expect(client.call('look_twise', {})).rejects.toMatchObject({
      code: -32602,
      message: expect.stringContaining('Did you mean'),
    });
  });
});

describe.each(MCP_CLIENTS.filter(({ era, over }) => era === 'new' || over === 'stdio'))(
  'a user who is asked through the $era client over $over',
  (setup) => {
    const person = { asked: [] as string[], again: false };
    let client: McpCaller;

    beforeAll(async () => {
      const answer = (question: string) => {
        person.asked.push(question);
        return { ok: true, again: person.again };
      };
      client = await open({ ...setup, key: attendedKey, person: answer });
    });

    it('confirms two identical writes of one turn, and both run', async () => {
      const note = newNote();
      const release = hold(note);
      const both = Promise.all([client.call('save', { note }), client.call('save', { note })]);
      await started(note, 2);
      release();
      expect((await both).map(({ text }) => text).sort()).toEqual(['{"run":1}', '{"run":2}']);
      expect(person.asked.splice(0)).toHaveLength(2);
    });

    it('decides whether a write with no clear answer runs a second time', async () => {
      const note = newNote();
      await client.call('save_dropped', { note });
      expect((await client.call('save_dropped', { note })).text).toContain('REPEAT');
      expect(runs(note)).toBe(1);
      person.again = true;
      await client.call('save_dropped', { note });
      expect(runs(note)).toBe(2);
      expect(person.asked.map((text) => text.startsWith('A SECOND TIME'))).toEqual([
        false,
        true,
        true,
      ]);
    });
  },
);

describe('a toolbox', () => {
  it('runs a tool call once, whether it comes again while it runs or afterwards', async () => {
    const call = callOf('save', newNote());
    const { note } = JSON.parse(call.function.arguments) as { note: string };
    const release = hold(note);
    const first = new Toolbox(mesh.agent).run(call);
    await started(note);
    const second = new Toolbox(mesh.agent).run(call);
    release();
    const results = [await first, await second, await new Toolbox(mesh.agent).run(call)];
    expect(results.map(({ text }) => text.includes('REPEAT'))).toEqual([false, true, true]);
    expect(runs(note)).toBe(1);
  });

  it('runs an answered write again when the model makes a new call', async () => {
    const [toolbox, note] = [new Toolbox(mesh.agent), newNote()];
    await toolbox.run(callOf('save', note));
    await toolbox.run({ name: 'save', args: { note } });
    expect((await toolbox.run({ name: 'save', args: { note } })).text).toBe('{"run":3}');
  });

  it('takes a call that spells out a default for the same write', async () => {
    const [toolbox, note] = [new Toolbox(mesh.agent), newNote()];
    await toolbox.run({ name: 'save_dropped', args: { note } });
    const { text } = await toolbox.run({ name: 'save_dropped', args: { copies: 1, note } });
    expect([text, runs(note)]).toEqual([expect.stringMatching(/^OUTCOME_UNKNOWN.*REPEAT/s), 1]);
    await toolbox.run({ name: 'save_dropped', args: { copies: 2, note } });
    expect(runs(note)).toBe(2);
  });

  it('runs one of many identical calls that nobody confirms', async () => {
    const [toolbox, note] = [new Toolbox(mesh.agent), newNote()];
    const calls = Array.from({ length: 8 }, () => toolbox.run(callOf('save_dropped', note)));
    const codes = (await Promise.all(calls)).map(({ reply }) => codeOf(reply));
    expect([new Set(codes), runs(note)]).toEqual([new Set(['OUTCOME_UNKNOWN']), 1]);
  });

  it("keeps apart the writes of other users, conversations and callers, and a host's own keys", async () => {
    const note = newNote();
    const other = await mesh.clientFor({ unattended: true });
    for (const [client, options] of [
      [mesh.agent, {}],
      [mesh.agent, { user: 'a' }],
      [mesh.agent, { conversation: 'a' }],
      [mesh.agent, { idempotencyKey: newNote() }],
      [other, {}],
    ] as const) {
      await new Toolbox(client).run(callOf('save_dropped_apart', note, 'same'), options);
    }
    expect(runs(note)).toBe(5);
  });

  it.each([1, 2, 3])(
    'runs %i more identical writes of one turn, each on its own confirmation',
    async (more) => {
      const note = newNote();
      const asked = new Set<string>();
      const toolbox = new Toolbox(attended, { confirm: ({ id }) => Boolean(asked.add(id)) });
      const calls = Array.from({ length: 1 + more }, () => toolbox.run(callOf('save', note)));
      expect((await Promise.all(calls)).map(({ text }) => text)).not.toContain('REPEAT');
      expect([asked.size, runs(note)]).toEqual([1 + more, 1 + more]);
    },
  );

  it('warns the user of a write that is running, and gives its outcome if they decline', async () => {
    const note = newNote();
    const release = hold(note);
    const first = new Toolbox(attended, { confirm: () => true }).run(callOf('save', note));
    await started(note);
    let question = '';
    const decline = ({ summary }: { summary: string }) => ((question = summary), false);
    const second = new Toolbox(attended, { confirm: decline }).run(callOf('save', note));
    await eventually(
      async () =>
        question !== '' &&
        (await attended.request('approvals.list', {})).approvals.every(
          ({ summary }) => !summary.includes(note),
        ),
    );
    release();
    await Promise.all([first, second]);
    expect([question, runs(note)]).toEqual([expect.stringMatching(/^A SECOND TIME/), 1]);
  });

  it('asks about a second run only through its own option', async () => {
    const note = newNote();
    const run = (options: object) =>
      new Toolbox(attended, { confirm: () => true, ...options }).run(callOf('save_garbled', note));
    await run({});
    await run({});
    expect((await run({ confirmSecondRun: () => false })).text).toMatch(/^INVALID_OUTPUT.*REPEAT/s);
    expect(runs(note)).toBe(1);
    await run({ confirmSecondRun: () => true });
    expect(runs(note)).toBe(2);
  });

  it('takes an answer for undelivered if its host aborts just as it gets it', async () => {
    const [toolbox, note, stop] = [new Toolbox(mesh.agent), newNote(), new AbortController()];
    await toolbox.run(callOf('save', note), { signal: stop.signal });
    stop.abort();
    expect((await toolbox.run(callOf('save', note))).text).toMatch(/^\{"run":1\}\nREPEAT/);
  });

  it('takes an aborted AI SDK call for undelivered', async () => {
    const { save } = await aiSdkTools(new Toolbox(mesh.agent));
    const [note, stop] = [newNote(), new AbortController()];
    const execute = (abortSignal?: AbortSignal) =>
      save!.execute!({ note }, { toolCallId: randomUUID(), messages: [], abortSignal });
    const release = hold(note);
    const first = execute(stop.signal);
    await started(note);
    stop.abort();
    release();
    await first;
    expect(await execute()).toMatchObject({ text: expect.stringMatching(/^\{"run":1\}\nREPEAT/) });
  });
});

describe('a cancelled read', () => {
  it('ends through the client, and is on the record as no fault of the skill', async () => {
    const [note, stop] = [newNote(), new AbortController()];
    hold(note);
    const calling = mesh.agent.invoke(
      'look',
      { note },
      { signal: stop.signal, conversation: note },
    );
    await started(note);
    stop.abort();
    await calling;
    const record = await eventually(async () => (await recordsOf(mesh, { conversation: note }))[0]);
    expect(record).toMatchObject({ outcome: 'CALL_CANCELLED', attempts: [{ verdict: 'excused' }] });
    await eventually(() => hangUps.has(note));
  });

  it('ends when its HTTP connection closes', async () => {
    const [note, stop] = [newNote(), new AbortController()];
    hold(note);
    const calling = fetch(`${mesh.httpUrl}/v1/invoke/look`, {
      method: 'POST',
      headers: { Authorization: `Bearer ${mesh.agentKey}` },
      body: JSON.stringify({ note }),
      signal: stop.signal,
    });
    await started(note);
    stop.abort();
    await expect(calling).rejects.toThrow();
    await eventually(() => hangUps.has(note));
  });

  it("is never another caller's", async () => {
    await attended.request('calls.cancel', { call_id: 'mine' });
    const reply = await mesh.agent.invoke('look', { note: newNote() }, { callId: 'mine' });
    expect(codeOf(reply)).toBe('ok');
  });
});

it('does not start a write that was cancelled on its way', async () => {
  const [note, callId] = [newNote(), randomUUID()];
  await mesh.agent.request('calls.cancel', { call_id: callId });
  const { reply } = await new Toolbox(mesh.agent).run(callOf('save', note), { callId });
  expect([codeOf(reply), runs(note)]).toEqual(['CALL_CANCELLED', 0]);
});

it('takes an acknowledgement back when its call is cancelled late', async () => {
  const [note, callId] = [newNote(), randomUUID()];
  const save = (options = {}) =>
    mesh.agent.invoke('save', { note }, { toolCallId: randomUUID(), ...options });
  const first = await save({ callId });
  await mesh.agent.request('calls.acknowledge', { ack_id: first.meta.ack_id! });
  await mesh.agent.request('calls.cancel', { call_id: callId });

  const retry = await save();
  expect([retry.meta.deduplicated, runs(note)]).toEqual([true, 1]);

  await mesh.agent.request('calls.acknowledge', { ack_id: retry.meta.ack_id! });
  await save();
  expect(runs(note)).toBe(2);
});

it('does not run an answered write again for a late copy that its cancellation follows', async () => {
  const [toolbox, note, callId] = [new Toolbox(mesh.agent), newNote(), randomUUID()];
  const { reply } = await toolbox.run(callOf('save', note), { acknowledge: false });
  await mesh.agent.request('calls.acknowledge', { ack_id: reply.meta.ack_id! });

  const late = toolbox.run(callOf('save', note), { callId });
  await toolbox.run(callOf('save', newNote()));
  await mesh.agent.request('calls.cancel', { call_id: callId });
  expect([codeOf((await late).reply), runs(note)]).toEqual(['CALL_CANCELLED', 1]);
});

it('takes an answer for unread if its connection is reset after the acknowledgement', async () => {
  const [note, other] = [newNote(), newNote()];
  const client = await open({ era: 'new', over: 'http', url: () => mesh.httpUrl });
  const params = { name: 'save', arguments: { note } };
  const posting = request(`${mesh.httpUrl}/mcp`, {
    method: 'POST',
    headers: {
      Authorization: `Bearer ${mesh.agentKey}`,
      Accept: 'application/json, text/event-stream',
      'Content-Type': 'application/json',
    },
  }).end(JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params }));
  const [response] = (await once(posting, 'response')) as [IncomingMessage];
  const { socket } = response;
  await readText(response);
  // A later write runs twice only once it is acknowledged, so the first one is by then too.
  await client.call('save', { note: other });
  await client.call('save', { note: other });

  socket.resetAndDestroy();
  await client.call('look', { note: newNote() });
  expect((await client.call('save', { note })).text).toMatch(/^\{"run":1\}\nREPEAT/);
});

it('takes an answer for undelivered if its gateway is stopping and cannot hear a cancellation', async () => {
  const note = newNote();
  const release = hold(note);
  const gateway = mesh.replicas('gateway')[1]!;
  const client = await open({ era: 'old', over: 'http', url: () => gateway.url });
  const answered = client.call('save', { note });
  await started(note);
  const restarting = gateway.restart('SIGTERM');
  await eventually(async () => !(await gateway.isReady()));
  release();
  await Promise.all([answered, restarting]);
  expect((await client.call('save', { note })).text).toMatch(/^\{"run":1\}\nREPEAT/);
});

it('knows a repeat after every gateway and router has been killed', async () => {
  const note = newNote();
  const release = hold(note);
  const client = await open({ era: 'new', over: 'http' });
  const lost = client.call('save', { note }).catch(() => 'lost');
  await started(note);
  const services = [...mesh.replicas('gateway'), ...mesh.replicas('router')];
  await Promise.all(services.map((service) => service.stop('SIGKILL')));
  expect(await lost).toBe('lost');
  release();

  const [gateway] = await Promise.all([mesh.add('gateway'), mesh.add('router')]);
  const after = await open({ era: 'old', over: 'http', url: () => gateway.url });
  expect((await after.call('save', { note })).text).toMatch(/^\{"run":1\}\nREPEAT/);
  expect(runs(note)).toBe(1);
});
