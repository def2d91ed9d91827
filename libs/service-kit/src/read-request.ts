import { isJsonObject, type JsonObject, MAX_JSON_DEPTH, parseJson } from '#json';
import { SkillbusError } from '#protocol';
import { checkFields, type Fields } from '#protocol/operations';

/** The request in a body, with its defaults. Throws `BAD_REQUEST`, naming each field at fault. */
export function readRequest(body: Uint8Array, fields: Fields): unknown {
  return checkRequest(readBody(body), fields);
}

/** The same, for a request that is already parsed. */
export function checkRequest(request: JsonObject, fields: Fields): unknown {
  const checked = checkFields(fields, request);
  if (checked.ok) return checked.value;

  const details = checked.violations;
  const summary = details.map((detail) => detail.message).join('; ');
  throw SkillbusError.of('BAD_REQUEST', `The request is not valid: ${summary}.`, { details });
}

export function readBody(body: Uint8Array): JsonObject {
  if (body.length === 0) return {};
  const parsed = parseJson(body);
  if (parsed.ok && isJsonObject(parsed.value)) return parsed.value;

  const refuse = (cause: string): SkillbusError =>
    SkillbusError.of('BAD_REQUEST', `The body ${cause}.`);
  if (parsed.ok) throw refuse('must be a JSON object');
  switch (parsed.fault) {
    case 'malformed':
      throw refuse(`is not valid JSON: ${parsed.message}`);
    case 'too_deep':
      throw refuse(`nests more than ${MAX_JSON_DEPTH} levels deep`);
    case 'inexact':
      throw refuse('has a number that cannot be held exactly. Send it as a string');
  }
}
