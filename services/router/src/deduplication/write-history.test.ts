import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import {
  decide,
  type History,
  isAbandoned,
  matchIn,
  type PastWrite,
  type ToolCall,
  unexpired,
  withAcknowledgement,
  withCall,
  type WriteState,
} from './write-history.js';

const RUNS = { seed: 7, numRuns: 2000 };
const OPEN: WriteState[] = ['awaited', 'delivering', 'undelivered', 'unclear'];

const toolCalls: fc.Arbitrary<ToolCall> = fc.record({
  id: fc.constantFrom('a', 'b', 'c'),
  approval: fc.option(fc.record({ id: fc.constantFrom('x', 'y'), isGranted: fc.boolean() }), {
    nil: undefined,
  }),
  needsApproval: fc.boolean(),
  canAsk: fc.boolean(),
  awaitsCancellations: fc.boolean(),
});

const call = (id: string): ToolCall => ({
  id,
  needsApproval: false,
  canAsk: false,
  awaitsCancellations: false,
});
const write = (id: string, more: Partial<PastWrite> = {}): PastWrite => ({
  id,
  key: id,
  input_hash: '',
  tool_calls: [],
  call_ids: [],
  expires_at: 100,
  ...more,
});

function decision(history: History, asking: ToolCall, state: WriteState) {
  const match = matchIn(history, asking);
  return decide(asking, match && { ...match, state });
}

describe('a tool call', () => {
  const history = withCall([], write('first', { approval: 'x' }), call('a'));

  it('starts a write beside an open one only with an approval of its own', () => {
    fc.assert(
      fc.property(toolCalls, fc.constantFrom(...OPEN), (asking, state) => {
        const hasOwn = asking.approval?.isGranted === true && asking.approval.id !== 'x';
        expect(decision(history, asking, state) === 'start').toBe(hasOwn);
      }),
      RUNS,
    );
  });

  it('never starts a write without the approval that it needs', () => {
    fc.assert(
      fc.property(toolCalls, (asking) => {
        fc.pre(asking.needsApproval && !asking.approval?.isGranted);
        expect(decision([], asking, 'unstarted')).toBe('ask');
      }),
      RUNS,
    );
  });

  it('starts anew after an acknowledgement, unless it is a call that was answered', () => {
    const answered = withAcknowledgement(withCall(history, history[0]!, call('b')), 'first');
    const decisions = ['a', 'b', 'c'].map((id) => decision(answered, call(id), 'undelivered'));
    expect(decisions).toEqual(['join', 'join', 'start']);
  });

  it('waits for cancellations before it runs an answered write again, unless a person agreed', () => {
    const answered = withAcknowledgement(history, 'first');
    const early = { ...call('b'), awaitsCancellations: true };
    const agreed = { ...early, approval: { id: 'y', isGranted: true } };
    expect(decision(answered, early, 'undelivered')).toBe('wait');
    expect(decision(answered, agreed, 'undelivered')).toBe('start');
  });

  it('starts anew once the window has passed', () => {
    const at = (now: number) => decision(unexpired(history, now), call('b'), 'unclear');
    expect([at(99), at(100)]).toEqual(['join', 'start']);
  });
});

it('a write is still awaited when a call that was given up arrives after its retry', () => {
  const [asked] = withCall([], write('first'), { ...call('b'), callId: 'retry' });
  const [both] = withCall([asked!], asked!, { ...call('a'), callId: 'late' });
  expect(isAbandoned(both!, (id) => id === 'late')).toBe(false);
  expect(isAbandoned(both!, () => true)).toBe(true);
});

it('a history stays small, and keeps the latest', () => {
  let history: History = [];
  for (let count = 0; count < 100; count++) {
    history = withCall(history, write(`w${count}`), call(`c${count}`));
  }
  for (let count = 0; count < 100; count++) {
    history = withCall(history, history.at(-1)!, call(`again${count}`));
  }
  expect([history.length, history.at(-1)?.tool_calls.length]).toEqual([16, 16]);
  expect(matchIn(history, call('again99'))).toMatchObject({
    write: { id: 'w99' },
    isSameCall: true,
  });
});
