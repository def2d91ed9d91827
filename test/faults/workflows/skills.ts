import type { Files } from '../../support/index.js';
import { skill } from '../../support/skill.js';

/** Long enough to need a timer. */
export const SLEEP_MS = 2000;

const STEP = {
  effect: 'write',
  input_schema: { id: 'string', step: 'string' },
  output_schema: { receipt: 'string' },
  errors: { REFUSED: 'The upstream has refused it.' },
  timeout_ms: 2000,
  retries: 2,
  variables: ['UPSTREAM'],
};

const UNDO = { ...STEP, input_schema: { ...STEP.input_schema, receipt: 'string' } };

const http = (path: string) => ({
  method: 'POST',
  url: `\${UPSTREAM}/bookings/${path}`,
  errors: { 409: 'REFUSED' },
});

/** A handler that throws cannot say whether it has written, so its upstream never goes away. */
const BOOK_IN_CODE = `async ({ id, step }, { variables }) => {
  const url = variables.STEADY_UPSTREAM + '/bookings/do/unkeyed/' + id + '/' + step;
  const response = await fetch(url, { method: 'POST' });
  return response.status === 409 ? fail('REFUSED') : response.json();
}`;

const WORKFLOW = {
  effect: 'write',
  input_schema: {
    id: 'string',
    seats: { type: 'array', items: { type: 'string' } },
    asks: 'boolean',
    sleeps: 'boolean',
  },
};

function booking(id: string, skill = 'book', undo = 'unbook', step = id): object {
  const input = { id: '{{ input.id }}', step };
  return {
    id,
    skill,
    input,
    undo: { skill: undo, input: { ...input, receipt: '{{ output.receipt }}' } },
  };
}

const SEATS = { ...booking('seats', 'book', 'unbook', '{{ item }}'), for_each: 'input.seats' };
const PAY = booking('pay', 'book_in_code');

/** The pause gives a fault time to come between a step and its checkpoint. */
const CODED_TRIP = `async ({ id, seats }, ctx) => {
  const receipts = ctx.resumed ?? [];
  for (const step of seats.slice(receipts.length)) {
    const { receipt } = await ctx.invoke('book_in_code', { id, step });
    receipts.push(receipt);
    await sleep(200);
    await ctx.checkpoint(receipts);
  }
  return { receipts };
}`;

/** Each workflow's output is the receipts of its steps, in the order of `stagesOf`. */
export const WORKFLOW_SKILLS: Files = {
  ...skill('book', { ...STEP, http: http('do/unkeyed/{id}/{step}') }),
  ...skill('book_in_code', { ...STEP, variables: ['STEADY_UPSTREAM'] }, BOOK_IN_CODE),
  ...skill('book_keyed', { ...STEP, idempotent: true, http: http('do/keyed/{id}/{step}') }),
  ...skill('unbook', { ...UNDO, http: http('undo/unkeyed/{id}/{step}/{receipt}') }),
  ...skill('unbook_keyed', {
    ...UNDO,
    idempotent: true,
    http: http('undo/keyed/{id}/{step}/{receipt}'),
  }),
  ...skill('trip', {
    ...WORKFLOW,
    mode: 'job',
    steps: [
      booking('flight'),
      {
        id: 'boss',
        if: 'input.asks',
        approve: { by: 'operator', expires: '1h', summary: 'A trip' },
      },
      { id: 'nap', if: 'input.sleeps', sleep: `${SLEEP_MS / 1000}s` },
      { ...SEATS, max_parallel: 2 },
      booking('hotel', 'book_keyed', 'unbook_keyed'),
      PAY,
    ],
    result: { receipts: '{{ [steps.flight, steps.seats, steps.hotel, steps.pay][].receipt }}' },
  }),
  ...skill('short_trip', {
    ...WORKFLOW,
    timeout_ms: 8000,
    steps: [booking('flight'), SEATS, PAY],
    result: { receipts: '{{ [steps.flight, steps.seats, steps.pay][].receipt }}' },
  }),
  ...skill(
    'coded_trip',
    { ...WORKFLOW, mode: 'job', idempotent: true, dependencies: ['book_in_code'], concurrency: 64 },
    CODED_TRIP,
  ),
};
