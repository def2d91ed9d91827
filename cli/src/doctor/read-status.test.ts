import { expect, it } from 'vitest';
import type { MeshStatus } from '#protocol';
import { readStatus } from './read-status.js';

const ready = { problems: [], open_breakers: [] };
const stream = { backlog_bytes: 10, limit_bytes: 100, lag_ms: 59_000 };
const healthy: MeshStatus = {
  routers: [ready, ready],
  domains: [{ domain: 'orders', skills: 2, executor: 'answering' }],
  audit_stream: stream,
};
const tripped = { problems: [], open_breakers: [{ skill: 'refund', version: '1.0.0' }] };

function failuresIn(changes: Partial<MeshStatus>) {
  return readStatus({ ...healthy, ...changes }).filter(({ state }) => state === 'failing');
}

it('finds nothing wrong with a healthy mesh, or with a large stream that has no limit', () => {
  expect(failuresIn({})).toEqual([]);
  expect(failuresIn({ audit_stream: { backlog_bytes: 1e12, lag_ms: 0 } })).toEqual([]);
});

it.each<[string, string, Partial<MeshStatus>]>([
  ['broker', 'JetStream', { audit_stream: undefined }],
  ['audit lag', '61 s behind', { audit_stream: { ...stream, lag_ms: 61_000 } }],
  ['audit lag', '91% full', { audit_stream: { ...stream, backlog_bytes: 91 } }],
  [
    'stores',
    '"writes" is 61% full',
    { stores: [{ store: 'writes', bytes: 61, limit_bytes: 100 }] },
  ],
  ['router', '1 of 2 ready: stale', { routers: [ready, { ...ready, problems: ['stale'] }] }],
  ['mesh key', 'the same one', { routers: [ready, { ...ready, mesh_key_id: 'a1' }] }],
  ['executor a', 'does not answer', { domains: [{ domain: 'a', skills: 1, executor: 'silent' }] }],
  ['breaker refund 1.0.0', '2 of 3 routers', { routers: [tripped, ready, tripped] }],
])('names %s alone: %s', (component, detail, changes) => {
  expect(failuresIn(changes)).toMatchObject([
    { component, detail: expect.stringContaining(detail) },
  ]);
});
