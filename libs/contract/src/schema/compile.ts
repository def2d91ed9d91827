import type { Json } from '#json';
import type { JsonSchema, Violation } from '../contract.js';
import { Defaults } from './defaults.js';
import { Explanation } from './explain.js';
import { fillFlat, flatDefaultsOf } from './flat-defaults.js';
import { fitsAtAGlance } from './glance.js';
import { compileRedactor } from './redactor.js';
import { type Path, valueAt } from './subschemas.js';
import { Validator } from './validator.js';

export type CheckedInput = { ok: true; value: Json } | { ok: false; violations: Violation[] };

const TOO_INTRICATE = 'takes too many steps to check against its schema: nest it less deeply';
const UNEXPLAINED = 'does not fit its schema';

/** Checks input without coercing or changing it. A valid input comes back with its defaults. */
export function compileInput(schema: JsonSchema): (input: Json) => CheckedInput {
  const flatDefaults = flatDefaultsOf(schema);
  let validator: Validator | undefined;
  let defaults: Defaults | undefined;
  let redact: ReturnType<typeof compileRedactor> | undefined;

  return (input) => {
    const plainlyFits = fitsAtAGlance(schema, schema, input);
    if (plainlyFits && flatDefaults) {
      const value = fillFlat(flatDefaults, input);
      if (value === input || fitsAtAGlance(schema, schema, value)) return { ok: true, value };
    }

    validator ??= new Validator(schema);
    let masked: Json | undefined;
    const mayEcho = (path: Path): boolean => {
      redact ??= compileRedactor(schema);
      masked ??= redact(input).value;
      return valueAt(masked, path) === valueAt(input, path);
    };
    const violations = plainlyFits ? [] : violationsOf(validator, input, mayEcho);
    if (violations.length > 0) return { ok: false, violations };
    defaults ??= new Defaults(validator);
    return { ok: true, value: validator.bounded(() => defaults?.fill(input)) ?? input };
  };
}

/** Checks output. Its values are never repeated, since the caller must not get them. */
export function compileOutput(schema: JsonSchema | undefined): (output: Json) => Violation[] {
  if (schema === undefined) return () => [];
  let validator: Validator | undefined;
  return (output) => {
    if (fitsAtAGlance(schema, schema, output)) return [];
    return violationsOf((validator ??= new Validator(schema)), output, () => false);
  };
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
