/** The one call that every system serves: a small read, checked on the way in and out. */

export const READ = 'get_order_status';
/** The same work as a write, which only Skillbus tells from a read. */
export const WRITE = 'set_order_status';

/** Three such writes in a row, each of which gets the output of the one before. */
export const WORKFLOW = 'ship_order';
/** Only Restate has this form, in which the workflow's own code does each step. */
export const INLINE_WORKFLOW = 'ship_order_inline';
export const STEPS = ['pick', 'pack', 'send'];

export interface Input {
  order_id: string;
  note: string;
}

export interface Output extends Input {
  status: string;
}

export type Call = (input: Input) => Promise<Output>;

/** So that a system that stops answering ends the run. */
export const CALL_TIMEOUT_MS = 30_000;

export const STATUSES = ['pending', 'shipped', 'delivered'] as const;
export const ORDER_ID = '^[0-9]{16}$';

const FIELDS = { order_id: { type: 'string', pattern: ORDER_ID }, note: { type: 'string' } };

export const INPUT_SCHEMA = {
  type: 'object' as const,
  properties: FIELDS,
  required: ['order_id', 'note'],
  additionalProperties: false,
};

export const OUTPUT_SCHEMA = {
  ...INPUT_SCHEMA,
  properties: { ...FIELDS, status: { type: 'string', enum: STATUSES } },
  required: [...INPUT_SCHEMA.required, 'status'],
};

const EMPTY_INPUT_BYTES = JSON.stringify(inputFor(0, '')).length;

/** The note that brings an input to this size. The output carries it back. */
export function noteFor(inputBytes: number): string {
  return 'ring the bell '.repeat(inputBytes).slice(0, inputBytes - EMPTY_INPUT_BYTES);
}

export function inputFor(serial: number, note: string): Input {
  return { order_id: String(serial).padStart(16, '0'), note };
}

/** Its source becomes the skill's handler, so it may use nothing from outside itself. */
export function handler({ order_id, note }: Input): Output {
  return { order_id, note, status: 'shipped' };
}
