import { expect, test } from 'vitest';
import type { MeshErrorCode } from '#contract';
import { type ErrorExtras, meshError } from '#protocol';
import { Bookings } from './bookings.js';
import { checkWorkflows, type Story } from './checks.js';
import { type Plan, plansFor } from './plans.js';
import { SLEEP_MS } from './skills.js';

const ENDS = 'every workflow ends, by itself or once it is settled';
const SAYS_WHY = 'a workflow that waits for a person says why, and for which step';
const ONCE = 'no step or undo takes effect twice';
const WHOLE = 'every workflow is complete or wholly undone';
const TURN = 'no step goes before its turn';
const LAST_FIRST = 'undos go last first, each with the output of its step';
const TRUE = 'what a workflow says is what the ledger shows';
const CAUSE = 'a job fails only for a cause of its own, and a cancelled one stops';
const RECORDED = 'every job that has ended has exactly one reply record';

const PLAN: Plan = { id: 't', skill: 'trip', seats: 0, ifLost: 'retry' };
const meta = { request_id: 'r' };
const wait = { for: 'settlement', step: 'pay', reason: 'Nobody knows.', since: '' } as const;

type Example = Partial<Omit<Story, 'plan'>> & {
  plan?: Partial<Plan>;
  ledger: string;
  records?: string[];
};

const ok = (receipts: string) =>
  ({ ok: true, output: { receipts: receipts.split(' ') }, meta }) as const;
const failure = (extras: ErrorExtras, code: MeshErrorCode = 'SKILL_FAILED') =>
  ({ ok: false, error: meshError(code, '', extras), meta }) as const;

/** In a ledger, `-hotel` is an undo, and `?` marks a garbled answer. A receipt is its step's name, or follows `:`. */
const complete: Example = { ledger: 'flight hotel pay', reply: ok('flight hotel pay') };
const undone: Example = {
  plan: { failsAt: 'pay' },
  ledger: 'flight hotel -hotel -flight',
  reply: failure({ undone: ['hotel', 'flight'] }),
};
const hotelLeft: Example = {
  ...undone,
  ledger: 'flight hotel -flight',
  reply: failure({ undone: ['flight'], not_undone: [{ step: 'hotel', reason: 'No.' }] }),
};
const hotelRefused = { ...hotelLeft, plan: { failsAt: 'pay', undoFailsAt: 'hotel' } };
const cancelled = { ...undone, reply: failure({ undone: ['hotel', 'flight'] }, 'CALL_CANCELLED') };

function brokenBy({ plan, ledger, records = [], ...story }: Example, msApart = 1): string[] {
  const bookings = ledger.split(' ').map((entry, place) => {
    const [step = '', receipt = step] = entry.replace(/[-?]/g, '').split(':');
    const action = entry.startsWith('-') ? 'undo' : 'do';
    return {
      workflow: PLAN.id,
      step,
      action,
      receipt,
      at: place * msApart,
      wasGarbled: entry.endsWith('?'),
    } as const;
  });
  return checkWorkflows(
    [{ settlements: [], ...story, plan: { ...PLAN, ...plan } }],
    bookings,
    records.map((outcome) => ({ request_id: 'job', outcome })),
  )
    .filter(({ violations }) => violations.length > 0)
    .map(({ claim }) => claim);
}

test.each<[string, Example]>([
  ['is complete', { ...complete, state: 'succeeded' }],
  ['is undone', { ...undone, state: 'failed' }],
  ['names the step whose undo was refused', hotelRefused],
  [
    'names a step whose answer was garbage',
    { ...hotelLeft, plan: {}, ledger: 'flight hotel? -flight' },
  ],
  [
    'doubts an undo whose answer was garbage',
    { ...hotelLeft, ledger: 'flight hotel -hotel? -flight' },
  ],
  ['is in the audit trail', { ...complete, jobId: 'job', records: ['ok'] }],
  ['was cancelled', { ...cancelled, plan: { cancelAfterMs: 1 }, state: 'cancelled' }],
  ['was granted', { ...complete, plan: { approval: 'grant' }, grantedAt: 1 }],
  ['was given up', { ...undone, plan: {}, settlements: [{ wait, outcome: 'failed' }] }],
  [
    'runs and undoes parallel items in any order',
    {
      plan: { seats: 2, failsAt: 'hotel' },
      ledger: 'flight seats[1] seats[0] -seats[1] -seats[0] -flight',
      reply: failure({ undone: ['seats[0]', 'seats[1]', 'flight'] }),
    },
  ],
])('a workflow that %s passes every check', (_, example) => {
  expect(brokenBy(example)).toEqual([]);
});

test.each<[string, string, Example]>([
  ['never ends', ENDS, { ledger: 'flight' }],
  [
    'waits with no reason',
    SAYS_WHY,
    { ...complete, settlements: [{ wait: { ...wait, reason: '' } }] },
  ],
  ['repeats a step', ONCE, { ...complete, ledger: 'flight hotel hotel pay' }],
  ['repeats an undo', ONCE, { ...undone, ledger: 'flight hotel -hotel -hotel -flight' }],
  ['leaves a step in effect', WHOLE, hotelLeft],
  ['succeeds with a step undone', WHOLE, { ...complete, ledger: 'flight hotel pay -pay' }],
  ['swaps two steps', TURN, { ...complete, ledger: 'flight pay hotel' }],
  ['passes a denial', TURN, { ...complete, plan: { approval: 'deny' } }],
  ['goes on before the grant', TURN, { ...complete, plan: { approval: 'grant' }, grantedAt: 2 }],
  ['undoes first first', LAST_FIRST, { ...undone, ledger: 'flight hotel -flight -hotel' }],
  ['goes on after an undo', LAST_FIRST, { ...undone, ledger: 'flight -flight hotel -hotel' }],
  ['undoes the wrong thing', LAST_FIRST, { ...undone, ledger: 'flight hotel -hotel:x -flight' }],
  ['gives a wrong output', TRUE, { ...complete, reply: ok('flight x pay') }],
  ['has the wrong state', TRUE, { ...complete, state: 'failed' }],
  ['omits an undo', TRUE, { ...undone, reply: failure({ undone: ['hotel'] }) }],
  ['lists undos first first', TRUE, { ...undone, reply: failure({ undone: ['flight', 'hotel'] }) }],
  ['hides a step in effect', TRUE, { ...hotelRefused, reply: failure({ undone: ['flight'] }) }],
  ['doubts an undo for no reason', TRUE, { ...hotelLeft, ledger: 'flight hotel -hotel -flight' }],
  ['has no record', RECORDED, { ...complete, jobId: 'job' }],
  ['has two records', RECORDED, { ...complete, jobId: 'job', records: ['ok', 'ok'] }],
  ['has a wrong record', RECORDED, { ...undone, jobId: 'job', records: ['ok'] }],
  ['fails for no cause', CAUSE, { ...undone, plan: {} }],
  ['is cancelled by nobody', CAUSE, cancelled],
  ['ignores its cancellation', CAUSE, { ...complete, isCancelled: true }],
])('a workflow that %s fails "%s" alone', (_, claim, example) => {
  expect(brokenBy(example)).toEqual([claim]);
});

test('a sleep must last its time', () => {
  const sleeper = { ...complete, plan: { sleeps: true } };
  expect(brokenBy(sleeper, SLEEP_MS)).toEqual([]);
  expect(brokenBy(sleeper, SLEEP_MS - 1)).toEqual([TURN]);
});

test.each([
  ['keyed', 1],
  ['unkeyed', 2],
])('a step sent twice with one key to a %s route is in the ledger %i times', (route, times) => {
  const bookings = new Bookings([PLAN]);
  bookings.apply(['do', route, PLAN.id, 'hotel'], 'key');
  bookings.apply(['do', route, PLAN.id, 'hotel'], 'key');
  expect(bookings.ledger).toHaveLength(times);
});

test('a seed gives the same plans again', () => {
  expect(plansFor(7, 50)).toEqual(plansFor(7, 50));
  expect(plansFor(7, 50)).not.toEqual(plansFor(8, 50));
});
