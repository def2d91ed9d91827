import { CLI } from './paths.js';
import { type ProcessOptions, TestProcess } from './process.js';

export interface CliResult {
  code: number | null;
  stdout: string;
  stderr: string;
}

export type DevAddresses = Record<
  'nats_url' | 'http_url' | 'admin_key' | 'agent_key' | 'attended_key',
  string
>;

export function spawnCli(args: string[], options?: ProcessOptions): TestProcess {
  return new TestProcess(process.execPath, [CLI, ...args], options);
}

export async function runCli(args: string[], options?: ProcessOptions): Promise<CliResult> {
  const run = spawnCli(args, options);
  const { code } = await run.exited;
  return { code, stdout: run.stdout, stderr: run.stderr };
}

/** The line that `skillbus dev --json` prints. */
export async function whenReady(dev: TestProcess): Promise<DevAddresses> {
  await dev.until(() => dev.stdout.includes('\n'));
  if (dev.stdout.includes('"ok":false')) throw new Error(dev.stderr);
  return JSON.parse(dev.stdout) as DevAddresses;
}
