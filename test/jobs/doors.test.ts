import { join } from 'node:path';
import { generateText, stepCountIs } from 'ai';
import { MockLanguageModelV3 } from 'ai/test';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { type Job, type Reply, runningJobIn, unwrap } from '#client';
import { JOB_TOOLS } from '#tool-formats';
import { openApiDocument, Toolbox, type ToolOutcome } from '#tools';
import { aiSdkTools, askUserWhenStuck } from '#tools/ai-sdk';
import {
  CLI,
  eventually,
  ROOT,
  runCli,
  spawnCli,
  TestMesh,
  TestProcess,
} from '../support/index.js';
import { connectMcp, MCP_CLIENTS, type McpSetup } from '../support/mcp-client.js';
import { codeOf, skill } from '../support/skill.js';
import { type Gates, startGates } from './gates.js';
import { connectWithTasks } from './tasks-client.js';

const [CHECK, CANCEL] = [JOB_TOOLS.check.name, JOB_TOOLS.cancel.name];

const HANDLER = `async ({ gate }, { progress, signal, variables }) => {
  progress(0.4, 'Reading orders');
  await fetch(variables.UPSTREAM + '/held/' + gate, { signal });
  return { gate };
}`;

let gates: Gates;
let mesh: TestMesh;
let gateways: string[];
let gatesMade = 0;
const opened: { close(): Promise<void> }[] = [];

beforeAll(async () => {
  gates = await startGates();
  const shape = { gate: 'string' };
  const job = { mode: 'job', timeout_ms: 600_000, input_schema: shape, output_schema: shape };
  const code = { ...job, variables: ['UPSTREAM'] };
  const asking = (by: string) => ({
    ...job,
    steps: [{ id: 'ask', approve: { by, summary: 'Publish {{ input.gate }}?' } }],
    result: { gate: '{{ input.gate }}' },
  });
  mesh = await TestMesh.start({
    gateway: true,
    env: { executor: { SKILLBUS_VAR_UPSTREAM: gates.url } },
    skills: {
      ...skill('report', code, HANDLER),
      ...skill('send', { ...code, effect: 'write' }, HANDLER),
      ...skill('ask_user', asking('user')),
      ...skill('ask_operator', asking('operator')),
      ...skill('never_answers', {
        effect: 'write',
        timeout_ms: 1000,
        http: { method: 'POST', url: `${gates.url}/held/never` },
      }),
      ...skill('unsure', {
        mode: 'job',
        effect: 'write',
        steps: [{ id: 'pay', skill: 'never_answers' }],
      }),
      ...skill('ping', { domain: 'plain', http: { method: 'GET', url: `${gates.url}/ping` } }),
    },
  });
  gateways = [mesh.httpUrl, (await mesh.add('gateway')).url];
}, 120_000);

afterAll(async () => {
  await Promise.all(opened.map((each) => each.close()));
  await mesh.stop();
  await gates.close();
});

function newInput() {
  return { gate: `gate-${++gatesMade}` };
}

function running(reply: Reply<unknown>): Job {
  expect(codeOf(reply)).toBe('JOB_RUNNING');
  return runningJobIn(reply)!;
}

async function endOf(id: string): Promise<string> {
  return codeOf(await mesh.agent.job(id).wait({ waitMs: 30_000 }));
}

describe('HTTP', () => {
  async function post<Output>(path: string, body: object, headers = {}) {
    const response = await fetch(`${mesh.httpUrl}/v1/${path}`, {
      method: 'POST',
      headers: { Authorization: `Bearer ${mesh.agentKey}`, ...headers },
      body: JSON.stringify(body),
    });
    return { status: response.status, reply: (await response.json()) as Reply<Output> };
  }

  it('answers 409 with a job, gives the same job for the same key, and then its reply', async () => {
    const input = newInput();
    const headers = { 'Wait-Ms': '0', 'Idempotency-Key': input.gate };
    const first = await post('invoke/report', input, headers);
    const { id } = running(first.reply);
    expect(first.status).toBe(409);
    expect(running((await post('invoke/report', input, headers)).reply).id).toBe(id);

    gates.open(input.gate);
    const { reply } = await post<Job>('jobs/get', { id, wait_ms: 30_000 });
    expect(unwrap(reply)).toMatchObject({ state: 'succeeded', reply: { output: input } });
    expect(gates.visits(input.gate)).toBe(1);
  });

  it('leaves a job running when its connection closes', async () => {
    const input = newInput();
    const headers = { 'Wait-Ms': '60000', 'Idempotency-Key': input.gate };
    const hangUp = new AbortController();
    const calling = fetch(`${mesh.httpUrl}/v1/invoke/report`, {
      method: 'POST',
      headers: { Authorization: `Bearer ${mesh.agentKey}`, ...headers },
      body: JSON.stringify(input),
      signal: hangUp.signal,
    });
    await gates.reached(input.gate);
    hangUp.abort();
    await expect(calling).rejects.toThrow();

    running((await post('invoke/report', input, { ...headers, 'Wait-Ms': '500' })).reply);
    gates.open(input.gate);
    expect((await post('invoke/report', input, headers)).reply).toMatchObject({ output: input });
    expect(gates.visits(input.gate)).toBe(1);
  });

  it('is described with the operations on jobs only where there is a job', async () => {
    const [report, ping] = await Promise.all(
      ['report', 'ping'].map((each) => mesh.agent.describe(each)),
    );
    expect(openApiDocument([report!]).paths).toMatchObject({
      '/v1/invoke/report': { post: { responses: { 409: {} } } },
      '/v1/jobs/get': {},
      '/v1/jobs/cancel': {},
    });
    expect(JSON.stringify(openApiDocument([ping!]).paths)).not.toMatch(/job/i);
  });
});

describe('the TypeScript client', () => {
  it('follows a job to its end, with its progress', async () => {
    const input = newInput();
    const reply = await mesh.agent.invoke('report', input, {
      onProgress({ progress }) {
        if (progress.fraction === 0.4 && progress.message === 'Reading orders')
          gates.open(input.gate);
      },
    });
    expect(reply).toMatchObject({ output: input, meta: { job_id: expect.any(String) } });
  });

  it('cancels the job when its signal aborts', async () => {
    const input = newInput();
    const stop = new AbortController();
    const calling = mesh.agent.invoke('report', input, { signal: stop.signal });
    await gates.reached(input.gate);
    stop.abort();
    await gates.left(input.gate);
    const reply = await calling;
    const id = reply.meta.job_id ?? running(reply).id;
    expect(await endOf(id)).toBe('CALL_CANCELLED');
  });

  it('ends only the wait at its timeout, and lets another client pick the job up', async () => {
    const input = newInput();
    const { id } = running(await mesh.agent.invoke('send', input, { timeoutMs: 2000 }));
    gates.open(input.gate);
    const other = await mesh.clientFor(mesh.agentKey, { url: mesh.httpUrl });
    expect(await other.job(id).wait()).toMatchObject({ output: input });
  });

  it('starts a job without waiting, and throws if the call is refused', async () => {
    const job = await mesh.agent.start('report', newInput());
    expect(await job.get()).toMatchObject({ id: job.id, skill: 'report' });
    await job.cancel();
    await eventually(async () => codeOf(await job.wait({ waitMs: 0 })) === 'CALL_CANCELLED');
    await expect(mesh.agent.start('report', {})).rejects.toMatchObject({ code: 'INVALID_INPUT' });
  });

  it.each([
    [true, 'ok'],
    [false, 'FORBIDDEN'],
  ])("asks the user once for a step's confirmation, who says %s", async (answer, code) => {
    const input = newInput();
    const asked: string[] = [];
    const confirm = ({ summary }: { summary: string }) => asked.push(summary) > 0 && answer;
    expect(codeOf(await mesh.agent.invoke('ask_user', input, { confirm }))).toBe(code);
    expect(asked).toEqual([expect.stringContaining(`Publish ${input.gate}?`)]);
  });

  it('does not wait for a confirmation that it cannot ask for', async () => {
    const reply = await mesh.agent.invoke('ask_user', newInput(), { waitMs: 600_000 });
    expect(running(reply).approval).toMatchObject({ approver: 'user' });
  });

  it('waits for an operator, and never asks the user in their place', async () => {
    const reply = await mesh.agent.invoke('ask_operator', newInput(), {
      confirm: () => expect.unreachable(),
      onWait: ({ id }) => void mesh.admin.request('approvals.grant', { id }),
    });
    expect(codeOf(reply)).toBe('ok');
  });
});

describe('a toolbox', () => {
  const toolboxOf = (options = {}) => new Toolbox(mesh.agent, { waitMs: 0, ...options });
  const handleIn = ({ text }: ToolOutcome) => /\{"job_id":.*?\}/.exec(text)![0];
  const namesIn = async (toolbox: Toolbox) => (await toolbox.sources()).map(({ name }) => name);

  it.each(['all', 'search'])(
    'offers the tools for jobs only beside a job, in the mode %s',
    async (mode) => {
      expect((await namesIn(toolboxOf({ mode }))).slice(-2)).toEqual([CHECK, CANCEL]);
      expect(await namesIn(toolboxOf({ mode, domain: 'plain' }))).not.toContain(CHECK);
    },
  );

  it('has tools whose names no skill can take', async () => {
    for (const name of [CHECK, CANCEL]) await expect(mesh.publish(skill(name))).rejects.toThrow();
  });

  it.each(['report', 'send'])(
    'gives a model that repeats %s the same job until it has the result',
    async (name) => {
      const input = newInput();
      const json = JSON.stringify(input);
      const first = await toolboxOf().call(name, json);
      expect(first).toMatchObject({
        status: 'running',
        text: expect.stringContaining('NOT finished'),
      });
      const again = await toolboxOf().call(name, json);
      expect(handleIn(again)).toBe(handleIn(first));
      expect(again.reply).not.toHaveProperty('error.second_run');

      gates.open(input.gate);
      const patient = toolboxOf({ waitMs: 30_000 });
      expect(await patient.call(CHECK, handleIn(first))).toMatchObject({
        status: 'ok',
        text: json,
      });
      expect(gates.visits(input.gate)).toBe(1);

      expect(await patient.call(name, json)).toMatchObject({ status: 'ok', text: json });
      expect(gates.visits(input.gate)).toBe(2);
    },
  );

  it('does not ask the user about a job that the model cancels', async () => {
    const waiting = await toolboxOf({ waitMs: 30_000 }).call(
      'ask_user',
      JSON.stringify(newInput()),
    );
    const toolbox = toolboxOf({ waitMs: 30_000, confirm: () => expect.unreachable() });
    expect(codeOf((await toolbox.call(CANCEL, handleIn(waiting))).reply)).toBe('CALL_CANCELLED');
  });

  it('starts a cancelled job anew once the model knows that it was cancelled', async () => {
    const json = JSON.stringify(newInput());
    const first = handleIn(await toolboxOf().call('report', json));
    await toolboxOf({ waitMs: 30_000 }).call(CANCEL, first);
    const second = await eventually(async () => handleIn(await toolboxOf().call('report', json)));
    expect(second).not.toBe(first);
  });

  it('cancels a job, but never that of another user, caller or scope', async () => {
    const input = newInput();
    const handle = handleIn(await toolboxOf({ user: 'ada' }).call('report', JSON.stringify(input)));
    const strangers = [
      toolboxOf({ user: 'bob' }),
      toolboxOf(),
      toolboxOf({ user: 'ada', names: ['send'] }),
      new Toolbox(mesh.admin, { user: 'ada' }),
    ];
    for (const stranger of strangers) {
      for (const tool of [CHECK, CANCEL]) {
        expect(codeOf((await stranger.call(tool, handle)).reply)).toBe('NOT_FOUND');
      }
    }
    await gates.reached(input.gate);
    const { reply } = await toolboxOf({ user: 'ada', waitMs: 30_000 }).call(CANCEL, handle);
    expect(codeOf(reply)).toBe('CALL_CANCELLED');
  });

  it('makes a model of the AI SDK speak to the user when a job waits for a person', async () => {
    const input = JSON.stringify(newInput());
    const usage = { inputTokens: {}, outputTokens: {} };
    const call = { type: 'tool-call', toolCallId: '1', toolName: 'ask_operator', input };
    const model = new MockLanguageModelV3({
      doGenerate: ({ toolChoice }) => {
        const content =
          toolChoice?.type === 'none' ? [{ type: 'text', text: 'It waits.' }] : [call];
        return Promise.resolve({
          content,
          usage,
          finishReason: { unified: 'tool-calls' },
          warnings: [],
        } as never);
      },
    });
    const { text, steps } = await generateText({
      model,
      prompt: 'Publish it.',
      tools: await aiSdkTools(new Toolbox(mesh.agent)),
      prepareStep: askUserWhenStuck,
      stopWhen: stepCountIs(3),
    });
    expect(text).toBe('It waits.');
    expect(steps[0]?.toolResults[0]?.output).toMatchObject({
      text: expect.stringContaining('An operator must approve'),
    });
  });
});

describe('MCP', () => {
  let requests = 0;
  /** As a load balancer does, it sends each request to the other gateway. */
  const url = () => gateways[requests++ % gateways.length]!;

  async function open(setup: Pick<McpSetup, 'era' | 'over'> & Partial<McpSetup>) {
    const client = await connectMcp({ key: mesh.agentKey, url, ...setup });
    opened.push(client);
    return client;
  }

  describe.each(MCP_CLIENTS)('without tasks, for the $era client over $over', (kind) => {
    const person = () => ({ ok: true });
    let client: Awaited<ReturnType<typeof open>>;
    beforeAll(async () => {
      client = await open({ ...kind, person });
    });

    it("reports a job's progress, and then its result", async () => {
      const input = newInput();
      const { text } = await client.call('report', input, {
        onprogress({ progress, total, message }) {
          const isReading = progress >= 40 && total === 100 && message?.includes('Reading orders');
          if (isReading) gates.open(input.gate);
        },
      });
      expect(text).toBe(JSON.stringify(input));
    });

    it('keeps the job when the client times out, and finds it again', async () => {
      const input = newInput();
      await expect(client.call('send', input, { timeout: 1500 })).rejects.toThrow(/timed out/);
      await gates.reached(input.gate);
      const { text } = await client.call('send', input, {
        onprogress: () => gates.open(input.gate),
      });
      expect(text).toContain(JSON.stringify(input));
      expect(gates.visits(input.gate)).toBe(1);
    });

    const hangsUp = kind.era === 'new' && kind.over === 'http';
    it(
      hangsUp
        ? 'keeps the job when the client cancels by hanging up'
        : 'cancels the job with its request',
      async () => {
        const input = newInput();
        const stop = new AbortController();
        const calling = client.call('report', input, { signal: stop.signal });
        await gates.reached(input.gate);
        stop.abort('The user pressed Stop.');
        await expect(calling).rejects.toThrow();
        if (!hangsUp) {
          await gates.left(input.gate);
          return;
        }

        const again = await client.call('report', input, {
          onprogress: () => gates.open(input.gate),
        });
        expect(again.text).toContain(JSON.stringify(input));
        expect(gates.visits(input.gate)).toBe(1);
      },
    );

    it("asks the user for a step's confirmation if it can, and else tells the model", async () => {
      const input = newInput();
      const { text } = await client.call('ask_user', input);
      const canAsk = kind.era === 'new' || kind.over === 'stdio';
      expect(text).toContain(canAsk ? JSON.stringify(input) : 'The user must confirm');
    });
  });

  it.each(['old', 'new'] as const)('gives the %s client a handle after Wait-Ms', async (era) => {
    const input = newInput();
    const hasty = await open({ era, over: 'http', waitMs: 200 });
    const { error } = await hasty.call('report', input);
    const handle = { job_id: error!.job!.id };
    expect((await hasty.call(CHECK, handle)).error?.code).toBe('JOB_RUNNING');

    gates.open(input.gate);
    const patient = await open({ era, over: 'http' });
    expect((await patient.call(CHECK, handle)).text).toBe(JSON.stringify(input));
  });

  describe.each(['http', 'stdio'] as const)('with tasks, over %s', (over) => {
    let tasks: Awaited<ReturnType<typeof connectWithTasks>>;
    beforeAll(async () => {
      tasks = await connectWithTasks({ over, key: mesh.agentKey, url, user: 'ada', asks: true });
      opened.push(tasks);
    });

    it('answers a job with a task that has its progress and then its result', async () => {
      const input = newInput();
      const ended = await tasks.waitFor(await tasks.start('report', input), ({ statusMessage }) => {
        if (statusMessage === 'Progress: 40%. Reading orders') gates.open(input.gate);
      });
      expect(ended).toMatchObject({ status: 'completed', result: { structuredContent: input } });
    });

    it('answers any other call as ever', async () => {
      expect(await tasks.extension.callTool({ name: 'ping' })).toMatchObject({ kind: 'result' });
    });

    it('cancels the job with its task', async () => {
      const input = newInput();
      const id = await tasks.start('report', input);
      await gates.reached(input.gate);
      await tasks.extension.cancel(id);
      expect(await tasks.waitFor(id)).toMatchObject({ status: 'cancelled' });
      await gates.left(input.gate);
    });

    it("asks for the user's confirmation as the task's input", async () => {
      const id = await tasks.start('ask_user', newInput());
      const ended = await tasks.waitFor(id, async (task) => {
        if (task.status !== 'input_required') return;
        const [key = ''] = Object.keys(task.inputRequests);
        await tasks.extension.update(id, { [key]: { action: 'accept', content: { ok: true } } });
      });
      expect(ended).toMatchObject({ status: 'completed', result: { structuredContent: {} } });
    });
  });

  it('hides a task from other users, and asks nothing of a client that cannot answer', async () => {
    const connect = (user: string) =>
      connectWithTasks({ over: 'http', key: mesh.agentKey, url, user });
    const [ada, bob] = await Promise.all([connect('ada'), connect('bob')]);
    opened.push(ada, bob);
    const id = await ada.start('ask_user', newInput());
    await eventually(async () => (await mesh.agent.job(id).get()).approval);

    expect(await ada.extension.get(id)).toMatchObject({ status: 'working' });
    await expect(bob.extension.get(id)).rejects.toThrow('Task not found');
    await expect(bob.extension.cancel(id)).rejects.toThrow('Task not found');
    await expect(ada.extension.get('nonsense')).rejects.toThrow('Task not found');
  });
});

describe('the command line', () => {
  const as = (key: string) => ({ env: { SKILLBUS_URL: mesh.httpUrl, SKILLBUS_KEY: key } });

  it('prints progress in plain lines, leaves the job at Ctrl-C, and waits for it again', async () => {
    const input = newInput();
    const invoking = spawnCli(['invoke', 'report', JSON.stringify(input)], as(mesh.agentKey));
    await invoking.until(() => invoking.stderr.includes('\n40% running: Reading orders\n'));
    invoking.signal('SIGINT');
    expect((await invoking.exited).code).toBe(130);

    const [, id = ''] = /skillbus jobs wait (\S+)/.exec(invoking.stderr) ?? [];
    gates.open(input.gate);
    const { code, stdout } = await runCli(['jobs', 'wait', id], as(mesh.agentKey));
    expect({ code, output: JSON.parse(stdout) }).toEqual({ code: 0, output: input });
  });

  it('draws a bar on a terminal, and offers to cancel the job at Ctrl-C', async () => {
    const keys = [
      ['████████············ 40% running: Reading orders', '\x03'],
      ['Cancel the job?', 'y\n'],
    ];
    const command = [process.execPath, CLI, 'invoke', 'report', JSON.stringify(newInput())];
    const args = [join(ROOT, 'test/jobs/in_terminal.py'), JSON.stringify(keys), ...command];
    const terminal = new TestProcess('python3', args, as(mesh.agentKey));
    expect((await terminal.exited).code).toBe(130);
    expect(terminal.stdout).toContain('CALL_CANCELLED');
  });

  it('says how to settle a step whose outcome is unknown, and settles it', async () => {
    const stuck = await runCli(['invoke', 'unsure', '--wait', '0s'], as(mesh.agentKey));
    const [, id = ''] = /skillbus jobs settle (\S+) pay /.exec(stuck.stderr) ?? [];
    const settle = ['jobs', 'settle', id, 'pay', 'done', '--output', '{"paid": true}'];
    expect((await runCli(settle, as(mesh.adminKey))).code).toBe(0);
    expect(await mesh.agent.job(id).wait()).toMatchObject({ output: { paid: true } });
  });

  it('starts a job without waiting, which an operator can list, read and cancel', async () => {
    const args = ['invoke', 'ask_operator', JSON.stringify(newInput()), '--no-wait'];
    const started = await runCli(args, as(mesh.agentKey));
    expect(started.code).toBe(0);
    const id = started.stdout.trim();
    const approval = await eventually(async () => (await mesh.agent.job(id).get()).approval);

    const jobs = (...rest: string[]) => runCli(['jobs', ...rest], as(mesh.adminKey));
    const [listed, shown] = await Promise.all([
      jobs('list', '--state', 'waiting'),
      jobs('get', id),
    ]);
    expect(listed.stdout).toMatch(new RegExp(`${id} +ask_operator +waiting for an approval`));
    expect(shown.stdout).toMatch(/^\+\S+ +ask +approve +waiting$/m);
    expect(shown.stdout).toContain(`skillbus approvals grant ${approval.id}`);

    await jobs('cancel', id);
    expect(await jobs('wait', id)).toMatchObject({
      code: 1,
      stdout: expect.stringMatching(/State +cancelled/),
    });
  });
});

describe('the Python client', () => {
  it('passes its own tests against this mesh', async () => {
    const python = new TestProcess('python3', ['-B', join(ROOT, 'test/jobs/python_client.py')], {
      env: {
        PYTHONPATH: join(ROOT, 'clients/python'),
        SKILLBUS_URL: mesh.httpUrl,
        SKILLBUS_KEY: mesh.agentKey,
        ADMIN_KEY: mesh.adminKey,
        UPSTREAM_URL: gates.url,
      },
    });
    const { code } = await python.exited;
    expect({ code, output: python.output }).toEqual({
      code: 0,
      output: expect.stringContaining('OK'),
    });
  });
});

describe('a restart', () => {
  it('of the router and the gateway does not end the wait for a job', async () => {
    const input = newInput();
    const client = await mesh.clientFor(mesh.agentKey, { url: mesh.httpUrl });
    const waiting = (await client.start('send', input)).wait();
    await gates.reached(input.gate);
    await Promise.all(
      (['router', 'gateway'] as const).map((each) => mesh.service(each).restart('SIGKILL')),
    );
    gates.open(input.gate);
    expect(await waiting).toMatchObject({ output: input });
    expect(gates.visits(input.gate)).toBe(1);
  }, 120_000);
});
