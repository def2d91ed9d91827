import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { MESH_ERROR_CODES } from '#contract';
import { httpStatusOf, meshError } from './errors.js';

const rows = readFileSync(new URL('../../../docs/reference/protocol.md', import.meta.url), 'utf8')
  .split('\n')
  .map((line) =>
    line
      .split('|')
      .map((cell) => cell.trim())
      .slice(1),
  );

it.each([...MESH_ERROR_CODES])('the reference gives the status and retryability of %s', (code) => {
  const error = meshError(code, '', { reason: { kind: 'not_connected', connection: '' } });
  const status = httpStatusOf({ ok: false, error, meta: { request_id: '' } });
  const row = rows.find(([first]) => first === `\`${code}\``);
  expect(row?.slice(1, 3)).toEqual([String(status), error.retryable ? 'yes' : '']);
});
