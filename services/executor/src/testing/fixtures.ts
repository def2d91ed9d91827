import { spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { describe } from '@jest/globals';
import type { Json } from '#json';
import type { RunnableSkill, RunRequest, RunResult } from '#protocol';

export {
  eventually,
  type Files,
  isRunning,
  removeFolder,
  temporaryFolder,
  writeFiles,
} from '../../../../test/support/index.js';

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
    input_json: JSON.stringify(input),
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

export function outputOf(result: RunResult): Json {
  if (result.status !== 'ok') throw new Error(`The call failed: ${JSON.stringify(result)}`);
  return JSON.parse(result.output_json) as Json;
}

export function diagnosisOf(result: RunResult): string | undefined {
  return result.status === 'failed' ? result.diagnosis : undefined;
}

export function describeIfPythonHas(module: string, title: string, tests: () => void): void {
  const check = `import sys, ${module}; sys.exit(sys.version_info < (3, 9))`;
  if (spawnSync('python3', ['-c', check]).status === 0) describe(title, tests);
  else describe.skip(`${title} (skipped: needs python3 3.9 or later with ${module})`, tests);
}
