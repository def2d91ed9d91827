import {
  type DevAddresses,
  removeFolder,
  runCli,
  spawnCli,
  temporaryFolder,
  TestProcess,
  whenReady,
} from '../../support/index.js';
import { median, millisecondsOf, type Row } from './figures.js';
import type { Options } from './options.js';

const INVOKE = ['invoke', 'get_order_status', '{"order_id":"2024052112345678"}', '--user', 'demo'];

/** `skillbus dev` on the example shop, with the data of an earlier run, and one call to it. */
export async function measureCommands({ rounds }: Options): Promise<Row[]> {
  const cwd = await temporaryFolder();
  try {
    await runDev(cwd);
    const runs: Times[] = [];
    for (let round = 0; round < rounds; round++) runs.push(await runDev(cwd));
    const medianOf = (what: keyof Times): number => median(runs.map((run) => run[what]));
    return [
      { what: 'skillbus dev, ready', unit: 's', value: medianOf('ready') / 1000, target: '3 s' },
      { what: 'skillbus invoke', unit: 'ms', value: medianOf('invoke'), target: '400 ms' },
      { what: "– as that mesh's first call", unit: 'ms', value: medianOf('firstInvoke') },
      { what: '– Node alone, doing nothing', unit: 'ms', value: medianOf('node') },
    ];
  } finally {
    await removeFolder(cwd);
  }
}

type Times = Record<'ready' | 'firstInvoke' | 'invoke' | 'node', number>;

async function runDev(cwd: string): Promise<Times> {
  const started = performance.now();
  const dev = spawnCli(['dev', '--port', '0', '--nats-port', '0', '--json'], { cwd });
  try {
    const addresses = await whenReady(dev);
    const ready = performance.now() - started;
    const firstInvoke = await millisecondsOf(() => invoke(addresses));
    const node = await millisecondsOf(() => new TestProcess(process.execPath, ['-e', '0']).exited);
    return { ready, node, firstInvoke, invoke: await millisecondsOf(() => invoke(addresses)) };
  } finally {
    await dev.stop();
  }
}

async function invoke({ nats_url, agent_key }: DevAddresses): Promise<void> {
  const env = { SKILLBUS_URL: nats_url, SKILLBUS_KEY: agent_key };
  const { code, stderr } = await runCli(INVOKE, { env });
  if (code !== 0) throw new Error(stderr);
}
