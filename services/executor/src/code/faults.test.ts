import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterEach, describe, expect, test } from '@jest/globals';
import type { RunnableSkill } from '#protocol';
import { pause } from '#runtime';
import type { ExecutorConfig } from '../config.js';
import { diagnosisOf, isRunning, outputOf, eventually } from '../testing/fixtures.js';
import { type BenchSkill, Workbench } from '../testing/workbench.js';

const EVALUATOR = {
  'handler.js': `import fs from 'node:fs';
    export default (code, ctx) => new Function('ctx', 'fs', code)(ctx, fs);`,
};
/** These tests follow process ids and share files with a handler, which a sandbox prevents. */
const UNCONFINED = { sandbox: 'none' } as const;
const SHORT = { timeoutMs: 750 };

let bench: Workbench;
afterEach(() => bench.close());

async function start(skill: Partial<RunnableSkill> = {}, settings: Partial<ExecutorConfig> = {}) {
  bench = new Workbench({ ...UNCONFINED, ...settings });
  const evaluator = await bench.load(EVALUATOR, skill);
  return { evaluator, pid: await pidOf(evaluator) };
}

async function pidOf(skill: BenchSkill): Promise<number> {
  return Number(outputOf(await skill.call('return process.pid')));
}

/** A file by which a test and its handler tell each other something. */
function flag(name: string) {
  const path = join(bench.root, name);
  return {
    raise: () => writeFile(path, ''),
    raised: () => eventually(() => existsSync(path)),
    raiseInHandler: `fs.writeFileSync(${JSON.stringify(path)}, '')`,
    isRaisedInHandler: `fs.existsSync(${JSON.stringify(path)})`,
  };
}

describe('a handler that brings its process down', () => {
  test.each([
    ['exits', 'process.exit(3)', /exited with code 3/],
    [
      'throws from a timer',
      'setTimeout(() => { throw new Error("stray"); }); return new Promise(() => {})',
      /stray/,
    ],
    [
      "writes what is no message to its host's channel",
      `fs.writeSync(4, '{"type":"fatal","diagnosis":7}\\n'); return new Promise(() => {})`,
      /descriptor 4/,
    ],
    [
      'fills its heap',
      'const all = []; for (;;) all.push(new Array(1e5).fill(1.5))',
      /memory limit/,
    ],
    [
      'fills buffers',
      'globalThis.all = Buffer.alloc(200e6, 1); return new Promise(() => {})',
      /memory limit of 128 MB/,
    ],
  ])('it %s, and the next call works', async (_, code, diagnosis) => {
    const { evaluator, pid } = await start({}, { handlerMemoryMb: 128 });
    const result = await evaluator.call(code);

    expect(result).toMatchObject({ reason: 'crashed', ran: 'maybe' });
    expect(diagnosisOf(result)).toMatch(diagnosis);
    expect(await pidOf(evaluator)).not.toBe(pid);
  });

  test('a call that it had not taken up runs in the next process', async () => {
    const { evaluator } = await start({ effect: 'write' });
    const [fatal, next] = await Promise.all([
      evaluator.call('process.exit(1)'),
      evaluator.call('return "ran"'),
    ]);
    expect(fatal).toMatchObject({ reason: 'crashed' });
    expect(outputOf(next)).toBe('ran');
  });
});

describe('at the deadline', () => {
  test('a read that loops is answered and killed, and its neighbour is untouched', async () => {
    const { evaluator, pid } = await start({ concurrency: { limit: 1, queue: 1 } });
    const neighbour = await bench.load(EVALUATOR);
    const neighbourPid = await pidOf(neighbour);

    expect(await evaluator.call('for (;;);', SHORT)).toMatchObject({ reason: 'timed_out' });
    expect(await pidOf(evaluator)).not.toBe(pid);
    expect(isRunning(pid)).toBe(false);
    expect(await pidOf(neighbour)).toBe(neighbourPid);
  });

  test('a read that ignores its signal holds its slot until its process is stopped', async () => {
    const { evaluator, pid } = await start({ concurrency: { limit: 1, queue: 0 } });
    await evaluator.call('return new Promise(() => {})', SHORT);

    expect(await evaluator.call('return 1')).toMatchObject({ reason: 'overloaded', ran: 'no' });
    await eventually(async () => (await evaluator.call('return 1')).status === 'ok');
    expect(isRunning(pid)).toBe(false);
  });

  test('a write has its signal aborted, and still reports its true result', async () => {
    const { evaluator } = await start({ effect: 'write' });
    const code = 'return new Promise((done) => ctx.signal.onabort = () => done("written"))';
    expect(outputOf(await evaluator.call(code, SHORT))).toBe('written');
  });

  test('a write that blocks its process may finish, while new calls go to another', async () => {
    const { evaluator, pid } = await start({ effect: 'write' });
    const [begun, go] = [flag('begun'), flag('go')];
    const code = `${begun.raiseInHandler}; while (!${go.isRaisedInHandler}); return 'written'`;
    const write = evaluator.call(code, SHORT);
    await Promise.all([begun.raised(), pause(SHORT.timeoutMs + 50)]);

    expect(await pidOf(evaluator)).not.toBe(pid);
    await go.raise();
    expect(outputOf(await write)).toBe('written');
    await eventually(() => !isRunning(pid));
  });

  test('a handler that is slow to load goes on loading, and the call has not run', async () => {
    bench = new Workbench(UNCONFINED);
    const go = flag('go');
    const skill = await bench.load({
      'handler.js': `import fs from 'node:fs';
        while (!${go.isRaisedInHandler});
        let calls = 0;
        export default () => ++calls;`,
    });
    expect(await skill.call({}, SHORT)).toMatchObject({ reason: 'timed_out', ran: 'no' });
    await go.raise();
    expect(outputOf(await skill.call())).toBe(1);
  });
});

describe('resident processes', () => {
  test('an idle one is stopped, and started again on use', async () => {
    const { evaluator, pid } = await start({}, { handlerIdleMs: 20 });
    await eventually(() => !isRunning(pid));
    expect(await pidOf(evaluator)).not.toBe(pid);
  });

  test('the one that was least recently used makes room', async () => {
    const { evaluator: first, pid } = await start({}, { maxHandlerProcesses: 2 });
    const secondPid = await pidOf(await bench.load(EVALUATOR));
    await pidOf(first);
    await pidOf(await bench.load(EVALUATOR));

    await eventually(() => !isRunning(secondPid));
    expect(await pidOf(first)).toBe(pid);
  });
});
