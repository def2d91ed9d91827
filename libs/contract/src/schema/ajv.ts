import { _, Ajv, type CodeKeywordDefinition, type Format, type Options } from 'ajv';
import { fullFormats } from 'ajv-formats/dist/formats.js';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { canonicalJson, isJsonObject, type Json, type JsonObject } from '#json';
import type { JsonSchema } from '../contract.js';

export type Dialect = '2020-12' | 'draft-07';

export const META_SCHEMAS: Record<Dialect, string> = {
  '2020-12': 'https://json-schema.org/draft/2020-12/schema',
  'draft-07': 'http://json-schema.org/draft-07/schema',
};

/** The formats that are checked, each with a value that passes. Any other is only a note. */
export const FORMAT_EXAMPLES = new Map<keyof typeof fullFormats, Json>([
  ['date', '2025-01-31'],
  ['time', '09:30:00Z'],
  ['date-time', '2025-01-31T09:30:00Z'],
  ['duration', 'P1DT12H'],
  ['email', 'name@example.com'],
  ['hostname', 'example.com'],
  ['ipv4', '192.0.2.1'],
  ['ipv6', '2001:db8::1'],
  ['uri', 'https://example.com/page'],
  ['uuid', '123e4567-e89b-42d3-a456-426614174000'],
  ['int32', 2147483647],
]);

const FORMATS: Record<string, Format> = Object.fromEntries(
  [...FORMAT_EXAMPLES.keys()].map((name) => [name, fullFormats[name]]),
);

/** As ajv judges it: a format says nothing about a value of another type. */
export function fitsFormat(name: string, value: Json): boolean {
  if (!Object.hasOwn(FORMATS, name)) return true;
  const format = FORMATS[name] as Check | { type?: string; validate: Check };
  const { type = 'string', validate } = 'validate' in format ? format : { validate: format };
  if (typeof value !== type) return true;
  return validate instanceof RegExp ? validate.test(value as string) : validate(value);
}

type Check = RegExp | ((value: Json) => boolean);

/**
 * ajv's own versions of these compare objects by their `constructor` field, take quadratic time
 * over a list of objects, and hold that 19.99 is no multiple of 0.01.
 */
const REPLACED_KEYWORDS = [
  defineKeyword('const', (only) => isAmong([only])),
  defineKeyword('enum', (allowed) => isAmong(allowed as Json[])),
  defineKeyword(
    'uniqueItems',
    (unique) => (value) => !unique || !Array.isArray(value) || isUnique(value),
  ),
  defineKeyword(
    'multipleOf',
    (divisor) => (value) => typeof value !== 'number' || isMultiple(divisor as number, value),
  ),
];

/** Unlike with ajv's function keywords, the compiled code keeps no hold on the ajv instance. */
export function defineKeyword(
  keyword: string,
  compile: (argument: Json, node: JsonObject) => (value: Json) => boolean,
): CodeKeywordDefinition & { keyword: string } {
  return {
    keyword,
    code(context) {
      const ref = compile(context.schema as Json, context.parentSchema);
      const test = context.gen.scopeValue('func', { ref });
      context.fail(_`!${test}(${context.data})`);
    },
  };
}

/** Undefined when `$schema` names a dialect that is not supported. */
export function dialectOf(schema: JsonSchema): Dialect | undefined {
  const declared = isJsonObject(schema) ? schema.$schema : undefined;
  if (declared === undefined) return '2020-12';
  if (typeof declared !== 'string') return undefined;
  if (declared.includes('json-schema.org/draft/2020-12/')) return '2020-12';
  return /json-schema\.org\/draft-0[67]\//.test(declared) ? 'draft-07' : undefined;
}

export function createAjv(dialect: Dialect, options: Options): Ajv {
  const ajv = new (dialect === 'draft-07' ? Ajv : Ajv2020)({
    strict: false,
    logger: false,
    ownProperties: true,
    validateSchema: false,
    formats: FORMATS,
    ...options,
  });
  for (const definition of REPLACED_KEYWORDS) {
    ajv.removeKeyword(definition.keyword).addKeyword(definition);
  }
  return ajv;
}

function isAmong(allowed: Json[]): (value: Json) => boolean {
  const scalars = new Set(allowed);
  const composites = new Set(allowed.filter(isComposite).map((value) => canonicalJson(value)));
  return (value) =>
    scalars.has(value) ||
    (composites.size > 0 && isComposite(value) && composites.has(canonicalJson(value)));
}

function isUnique(items: Json[]): boolean {
  return new Set(items.map((item) => canonicalJson(item))).size === items.length;
}

function isComposite(value: Json): boolean {
  return typeof value === 'object' && value !== null;
}

/** Exact for the decimals as they were written. */
function isMultiple(divisor: number, value: number): boolean {
  const [a, b] = [decimalOf(value), decimalOf(divisor)];
  const least = Math.min(a.exponent, b.exponent);
  const scaled = ({ digits, exponent }: Decimal): bigint =>
    digits * 10n ** BigInt(exponent - least);
  return scaled(a) % scaled(b) === 0n;
}

interface Decimal {
  digits: bigint;
  exponent: number;
}

function decimalOf(value: number): Decimal {
  const [mantissa = '', power] = value.toExponential().split('e');
  const [whole = '', fraction = ''] = mantissa.split('.');
  return { digits: BigInt(whole + fraction), exponent: Number(power) - fraction.length };
}
