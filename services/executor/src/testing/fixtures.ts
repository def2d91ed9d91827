import { spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { describe } from '@jest/globals';
import type { Json } from '#json';
import type { RunnableSkill, RunRequest, RunResult } from '#protocol';
import { pause } from '#runtime';

export type Files = Record<string, string | Uint8Array>;

export async function writeFiles(folder: string, files: Files): Promise<void> {
  for (const [path, content] of Object.entries(files)) {
    await mkdir(dirname(join(folder, path)), { recursive: true });
    await writeFile(join(folder, path), content);
  }
}

export function requestFor(
  skill: Partial<RunnableSkill>,
  input: Json,
  { timeoutMs = 30_000, ...rest }: Partial<RunRequest> & { timeoutMs?: number } = {},
): RunRequest {
  const request_id = randomUUID();
  return {
    request_id,
    idempotency_key: request_id,
    caller: { id: 'c1', name: 'agent' },
    deadline: Date.now() + timeoutMs,
    input,
    sensitive_values: [],
    skill: {
      name: 'sample',
      version: '1.0.0',
      digest: 'none',
      effect: 'read',
      concurrency: { limit: 8, queue: 64 },
      secrets: [],
      variables: [],
      error_codes: [],
      ...skill,
    },
    ...rest,
  };
}

export function outputOf(result: RunResult): unknown {
  if (result.status !== 'ok') throw new Error(`The call failed: ${JSON.stringify(result)}`);
  return JSON.parse(result.output_json);
}

export function diagnosisOf(result: RunResult): string | undefined {
  return result.status === 'failed' ? result.diagnosis : undefined;
}

export async function until(condition: () => boolean | Promise<boolean>): Promise<void> {
  const deadline = Date.now() + 30_000;
  while (!(await condition())) {
    if (Date.now() > deadline) throw new Error(`Never came true: ${String(condition)}`);
    await pause(10);
  }
}

export function isRunning(pid: unknown): boolean {
  try {
    return process.kill(Number(pid), 0);
  } catch {
    return false;
  }
}

export function describeIfPythonHas(module: string, title: string, tests: () => void): void {
  const check = `import sys, ${module}; sys.exit(sys.version_info < (3, 9))`;
  if (spawnSync('python3', ['-c', check]).status === 0) describe(title, tests);
  else describe.skip(`${title} (skipped: needs python3 3.9 or later with ${module})`, tests);
}
