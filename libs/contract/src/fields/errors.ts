import type { DeclaredError } from '../contract.js';
import { MESH_ERROR_CODES } from '../mesh-codes.js';
import { quote } from '../messages.js';
import type { Entry } from '../reading/entry.js';
import { ERROR_CODE, SKILL_NAME } from '../reading/syntax.js';
import { readMap, readText } from '../reading/values.js';
import { type SkillReader } from './field.js';
import { record } from './record.js';
import { boolean, mapSchema, text, textSchema } from './value-types.js';

const DETAILS = record({
  message: { ...text(), suggested: 'No such order.' },
  retryable: boolean,
  fallback_skill: text(SKILL_NAME),
});

export const ERRORS_SCHEMA = {
  ...mapSchema({ anyOf: [{ type: 'string' }, DETAILS.schema] }),
  propertyNames: textSchema(ERROR_CODE),
};

export function readErrors(entry: Entry, skill: SkillReader): Record<string, DeclaredError> {
  const example = '{ ORDER_NOT_FOUND: { message: No such order. } }';
  const declared = readMap(entry, example, (details, code) => {
    if (!ERROR_CODE.pattern.test(code)) {
      details.refuse(`is not an error code. ${ERROR_CODE.cure}`);
    } else if (isReserved(code, skill)) {
      details.refuse(`is one of the mesh's own codes. Give it a prefix, such as ORDER_${code}.`);
    }
    if (typeof details.value === 'string') return { message: details.value, retryable: false };
    const { message = '', retryable = false, ...rest } = DETAILS.readKeys(details, skill);
    return { message, retryable, ...rest };
  });
  return Object.fromEntries(Object.entries(declared).filter(([code]) => !entry.get(code).faulty));
}

/** A skill that keeps its users' tokens itself may have its own `CONNECTION_REQUIRED`. */
function isReserved(code: string, { front }: SkillReader): boolean {
  if (code === 'CONNECTION_REQUIRED') return front.get('connection').given;
  return MESH_ERROR_CODES.some((reserved) => reserved === code);
}

export function readDeclaredCode(entry: Entry, { front }: SkillReader): string | undefined {
  const code = readText(entry);
  if (code !== undefined && !front.get('errors').keys.includes(code)) {
    entry.refuse(`names ${quote(code)}, which is not declared. Add it to the skill's \`errors\`.`);
  }
  return code;
}
