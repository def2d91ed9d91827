import type { Json } from '#json';
import type { JsonSchema, Violation } from '../contract.js';
import { Defaults } from './defaults.js';
import { Explanation } from './explain.js';
import { compileRedactor } from './redactor.js';
import { type Path, valueAt } from './subschemas.js';
import { Validator } from './validator.js';

export type CheckedInput = { ok: true; value: Json } | { ok: false; violations: Violation[] };

const TOO_INTRICATE = 'takes too many steps to check against its schema: nest it less deeply';
const UNEXPLAINED = 'does not fit its schema';

/** Checks input without coercing or changing it. A valid input comes back with its defaults. */
export function compileInput(schema: JsonSchema): (input: Json) => CheckedInput {
  const validator = new Validator(schema);
  const defaults = new Defaults(validator);
  let redact: ReturnType<typeof compileRedactor> | undefined;

  return (input) => {
    let masked: Json | undefined;
    const violations = violationsOf(validator, input, (path) => {
      redact ??= compileRedactor(schema);
      masked ??= redact(input).value;
      return valueAt(masked, path) === valueAt(input, path);
    });
    if (violations.length > 0) return { ok: false, violations };
    return { ok: true, value: validator.bounded(() => defaults.fill(input)) ?? input };
  };
}

/** Checks output. Its values are never repeated, since the caller must not get them. */
export function compileOutput(schema: JsonSchema | undefined): (output: Json) => Violation[] {
  if (schema === undefined) return () => [];
  const validator = new Validator(schema);
  return (output) => violationsOf(validator, output, () => false);
}

function violationsOf(
  validator: Validator,
  value: Json,
  mayEcho: (path: Path) => boolean,
): Violation[] {
  const { root } = validator.graph;
  const fits = validator.bounded(() => validator.fits(root, value));
  if (fits === undefined) return [{ path: '', message: TOO_INTRICATE }];
  if (fits) return [];

  const explanation = new Explanation(validator, mayEcho);
  validator.bounded(() => explanation.check(root, value, []));
  const { violations } = explanation;
  return violations.length > 0 ? violations : [{ path: '', message: UNEXPLAINED }];
}
