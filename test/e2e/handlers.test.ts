import { spawnSync } from 'node:child_process';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { type Reply, unwrap } from '#client';
import type { Attempt } from '#protocol';
import { descendantsOf, eventually, type Files, isRunning, TestMesh } from '../support/index.js';

const SECRET = 'tok/en 12345';
const hasPython = spawnSync('python3', ['--version']).status === 0;

function skill(name: string, file: string, code: string, keys = ''): Files {
  const contract = `name: ${name}\ndescription: A skill.\neffect: read\nretries: 0\n${keys}`;
  return {
    [`${name}/SKILL.md`]: `---\n${contract}\ninput_schema: { type: object }\n---\n`,
    [`${name}/${file}`]: code,
  };
}

let mesh: TestMesh;

beforeAll(async () => {
  mesh = await TestMesh.start({
    env: { executor: { LANG: 'C', SKILLBUS_SECRET_TOKEN: SECRET } },
    skills: {
      ...skill('born', 'handler.mjs', 'export default () => performance.timeOrigin;'),
      ...skill('echo', 'run.py', 'def execute(input):\n    print(input)\n    return input\n'),
      ...skill(
        'faulty',
        'handler.ts',
        `export default (input: { fault?: string }): string => {
          if (input.fault === 'exit') process.exit(1);
          while (input.fault === 'loop');
          return 'fine';
        };`,
      ),
      ...skill(
        'leaky',
        'handler.ts',
        `import type { HandlerContext } from 'skillbus';
        export default (_: unknown, ctx: HandlerContext): never => {
          console.log('GET /?token=' + encodeURIComponent(ctx.secrets.TOKEN));
          throw new Error('private words and ' + ctx.secrets.TOKEN);
        };`,
        'secrets: [TOKEN]',
      ),
    },
  });
});
afterAll(() => mesh.stop());

function attemptOf({ meta: { request_id } }: Reply): Promise<Attempt> {
  return eventually(async () => {
    const [record] = (await mesh.admin.request('audit.query', { request_id })).records;
    return record && 'attempts' in record && record.attempts[0];
  });
}

describe('handlers in a running mesh', () => {
  test('operators find logs and the traceback by request id, and callers never do', async () => {
    const reply = await mesh.agent.invoke('leaky', {});
    const receipt = await mesh.agent.request('receipt', { request_id: reply.meta.request_id });
    expect(reply).toMatchObject({ error: { code: 'SKILL_FAILED' } });
    expect(JSON.stringify([reply, receipt])).not.toMatch(/private words|handler\.ts|GET/);

    const { diagnosis, logs } = await attemptOf(reply);
    expect(diagnosis).toMatch(/private words and \[redacted\]\n.*leaky\/handler\.ts:4/);
    expect(logs).toEqual([{ level: 'info', message: 'GET /?token=[redacted]' }]);

    const executor = mesh.service('executor');
    await eventually(() => new RegExp(`${reply.meta.request_id}.*private`).test(executor.logs));
    expect(executor.logs).not.toContain('en 12345');
  });

  (hasPython ? test : test.skip)(
    'Chinese text and emoji pass through Python under LANG=C (needs python3)',
    async () => {
      const input = { text: '你好,世界 📦' };
      expect(unwrap(await mesh.agent.invoke('echo', input))).toEqual(input);
    },
  );

  test('a handler that exits or loops harms only its own call', async () => {
    const neighbour = unwrap(await mesh.agent.invoke('born', {}));

    const exited = await mesh.agent.invoke('faulty', { fault: 'exit' });
    expect(exited).toMatchObject({ error: { code: 'SKILL_FAILED' } });
    expect(unwrap(await mesh.agent.invoke('faulty', {}))).toBe('fine');

    const looped = await mesh.agent.invoke('faulty', { fault: 'loop' }, { timeoutMs: 1000 });
    expect(looped).toMatchObject({ error: { code: 'TIMEOUT' } });
    expect(unwrap(await mesh.agent.invoke('faulty', {}))).toBe('fine');
    expect(unwrap(await mesh.agent.invoke('born', {}))).toBe(neighbour);
  });

  test('no handler outlives an executor that is killed', async () => {
    unwrap(await mesh.agent.invoke('born', {}));
    const processes = descendantsOf(mesh.service('executor').pid);
    expect(processes.some(({ command }) => /node|MainThread/.test(command))).toBe(true);
    await mesh.service('executor').restart('SIGKILL');
    await eventually(() => !processes.some(({ pid }) => isRunning(pid)));
  });
});
