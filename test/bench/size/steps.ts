import {
  compileInput,
  compileOutput,
  compileRedactor,
  Evaluator,
  type JsonSchema,
  parseMapping,
} from '#contract';
import { canonicalJson, type Json, type JsonObject, parseJson } from '#json';
import { CredentialMask, Mask } from '#masking';
import { PreparedRecords } from '../../../services/audit/src/indexing/prepared-records.js';
import { parseRecord } from '../../../services/audit/src/indexing/read-batch.js';
import { callRecord, encodeRecord } from '../../../services/audit/src/testing/records.js';
import { summarize } from '../../../services/router/src/approvals/summary.js';

/** Prepares a step of the call path for that many rows, and gives the work to be timed. */
export type Step = (count: number) => () => unknown;

/** The size of one row as JSON. A step that takes a single text gets as many characters. */
const ROW_LENGTH = 47;

export function rowsOf(count: number): JsonObject[] {
  return Array.from({ length: count }, (_, index) => ({
    name: `Person ${index}`,
    phone: `+1555${String((index * 7919) % 1e7).padStart(7, '0')}`,
  }));
}

export function listSchema(phone: JsonObject, more: JsonObject = {}): JsonObject {
  const row = { type: 'object', properties: { name: { type: 'string' }, phone } };
  return { type: 'array', items: row, ...more };
}

const PHONE = { type: 'string' };
const SENSITIVE = listSchema({ ...PHONE, sensitive: true });

const textOf = (unit: string) => (count: number) => unit.repeat((count * ROW_LENGTH) / unit.length);
const proseOf = (count: number): string => JSON.stringify(rowsOf(count));
const keysOf = (count: number): JsonObject =>
  Object.fromEntries(Array.from({ length: count * 2 }, (_, index) => [`field_${index}`, 'x']));

function on<Value>(make: (count: number) => Value, work: (value: Value) => unknown): Step {
  return (count) => {
    const value = make(count);
    return () => work(value);
  };
}

const checking = (schema: JsonSchema, make: (count: number) => Json = rowsOf): Step =>
  on(make, compileInput(schema));

const format = (name: string, unit: string): Step =>
  checking({ type: 'string', format: name }, (count) => `a${textOf(unit)(count)}\n`);

function evaluating(expression: string): Step {
  const mapping = parseMapping(`{{ ${expression} }}`);
  return on(rowsOf, (rows) => new Evaluator().map(mapping, { rows }));
}

function masking(rows: Json): Json {
  const { value, hidden } = compileRedactor(SENSITIVE)(rows);
  return new Mask(hidden).json(value);
}

function recordOf(count: number): Buffer {
  const rows = rowsOf(count);
  return encodeRecord(callRecord({ input: rows, output: rows }));
}

const contract = { name: 'send', description: 'Sends.', input_schema: true };
const closed = { type: 'object', properties: { phone: { ...PHONE, sensitive: true } } };

export const STEPS: Record<string, Step> = {
  'parse: rows': on(proseOf, parseJson),
  'parse: long numbers': on((count) => `[${textOf('1234567890123456789,')(count)}1]`, parseJson),
  'parse: one long number': on((count) => `[1${textOf('0')(count)}1]`, parseJson),
  'validate: rows': checking(listSchema(PHONE)),
  'validate: uniqueItems': checking(listSchema(PHONE, { uniqueItems: true })),
  'validate: a pattern': checking(listSchema({ ...PHONE, pattern: String.raw`^\+\d+$` })),
  'validate: defaults': checking({ items: { properties: { note: { default: '' } } } }),
  'validate: every row wrong': checking(listSchema({ type: 'integer', sensitive: true })),
  'validate: the last row wrong': checking(SENSITIVE, (count) => [...rowsOf(count), { phone: 1 }]),
  'validate: unknown fields': checking({ ...closed, additionalProperties: false }, keysOf),
  'validate: output': on(rowsOf, compileOutput(listSchema({ type: 'integer' }))),
  'validate: email': format('email', 'a.'),
  'validate: email host': checking({ format: 'email' }, (count) => `a@${textOf('a-')(count)}`),
  'validate: hostname': format('hostname', 'a-'),
  'validate: uri': format('uri', ':/a'),
  'validate: duration': checking({ format: 'duration' }, (count) => `P${textOf('1')(count)}`),
  'canonical JSON: rows': on(rowsOf, canonicalJson),
  'canonical JSON: keys': on(keysOf, canonicalJson),
  'approval summary: rows': on(rowsOf, (input) => summarize({ contract, input })),
  'approval summary: keys': on(keysOf, (input) => summarize({ contract, input })),
  'expression: filter': evaluating("rows[?name != 'x'].phone"),
  'expression: flatten': evaluating('rows[].[name, phone][]'),
  'expression: sort_by': evaluating('sort_by(rows, &phone)'),
  'expression: group_by': evaluating('group_by(rows, &name)'),
  'expression: from_items': evaluating('from_items(rows[].[name, phone])'),
  'expression: split': evaluating("split(to_string(rows), ',')"),
  'mask: rows': on(rowsOf, masking),
  'mask: unknown fields': on(keysOf, compileRedactor(closed)),
  'mask: one long value': on(proseOf, (text) => new Mask([text]).text(text)),
  'mask: escapes': on(textOf('%41\\\\n'), (text) => new Mask(['AAAAAAAA']).text(text)),
  'mask: secrets in an output': on(proseOf, (json) => new CredentialMask(['s3cret']).json(json)),
  'audit: index a record': on(recordOf, (body) => new PreparedRecords().add(parseRecord(body))),
};
