import { STATUS_CODES } from 'node:http';
import { type HttpImplementation, shorten } from '#contract';
import type { Json, JsonObject } from '#json';
import { attempt, ImportError } from '../draft.js';
import { asLine, asObject } from '../loose.js';
import { errorCode } from '../names.js';
import type { Context } from './api.js';
import { attachmentSchema, bestMedia } from './media.js';

const MAX_MESSAGE_LENGTH = 300;
const REFUSED = 'The API refused the request.';
const REFUSED_CODE = 'REQUEST_REFUSED';
const USUAL_REFUSALS = ['400', '409', '422'];

export interface Output {
  receive?: HttpImplementation['receive'];
  /** Absent when the output may be any JSON. */
  schema?: Json;
  /** A JSON type to ask for, other than the usual one. */
  accept?: string;
}

export function outputOf(context: Context): Output {
  const { references, notes } = context;
  const responses = responsesOf(context);
  const successes = responses.filter(([status]) => status.startsWith('2'));
  // Alone, `default` is how some generators write the usual answer.
  const usual =
    successes.length > 0 ? successes : responses.filter(([status]) => status === 'DEFAULT');
  const bodies = usual.map(([, { content }]) => bestMedia(content, references));
  const described = context.method === 'HEAD' ? [] : bodies.filter((media) => media !== undefined);
  const [first] = described;
  if (!first)
    return {
      receive: usual.length > 0 && usual.every(([status]) => status === '204') ? undefined : 'any',
    };

  if (described.some(({ kind }) => kind === 'events')) {
    throw new ImportError('It answers with a stream of events, and a skill answers once.');
  }
  if (described.some(({ kind }) => kind === 'binary' || kind === 'multipart')) {
    return { receive: 'attachment', schema: attachmentSchema(`The answer, as ${first.type}.`) };
  }
  if (described.every(({ kind }) => kind !== 'json')) {
    return {
      receive: 'text',
      schema: { type: 'string', description: `The answer, as ${first.type}.` },
    };
  }

  // Nest and Spring send a string bare, and document it as JSON.
  const isSurelyJson = described.every(
    ({ kind, type, definition }) =>
      kind === 'json' &&
      !type.includes('*') &&
      references.keyword(definition.schema, 'type') !== 'string',
  );
  const accept = /^application\/[\w.-]+\+json(;[\w =.;-]*)?$/.test(first.type)
    ? first.type
    : undefined;
  const reading: Output = { receive: isSurelyJson ? undefined : 'any', accept };
  const schemas = bodies.map((media, index): Json | undefined => {
    if (media) return media.kind === 'json' ? media.definition.schema : undefined;
    return usual[index]?.[0] === '204' ? { type: 'null' } : undefined;
  });
  if (successes.length === 0 || schemas.includes(undefined)) {
    const isLost = schemas.some((schema) => schema !== undefined);
    if (isLost)
      notes.add('Its output is not checked, as a successful answer has no schema of its own.');
    return reading;
  }
  const distinct = [...new Map(schemas.map((each) => [JSON.stringify(each), each ?? {}])).values()];
  return { ...reading, schema: distinct.length === 1 ? distinct[0] : { anyOf: distinct } };
}

/** `errors` for the contract, and `statuses` for its `http:` block. */
export function errorsOf(
  context: Context,
  isRead: boolean,
): { errors: JsonObject; statuses: JsonObject } {
  const errors: JsonObject = {};
  const statuses: JsonObject = {};
  for (const [written, response] of responsesOf(context)) {
    const status = written === 'DEFAULT' ? '4XX' : written;
    const isOfServer = status.startsWith('5') || status === '408';
    if (status.startsWith('3')) {
      context.notes.add(
        `The status ${status} is not declared: the mesh follows a redirect or fails.`,
      );
    } else if (isOfServer && (!isRead || status === '5XX')) {
      // A declared error would say either that nothing happened or that nothing is wrong.
      context.notes.add(
        `The status ${status} is not declared, so that the mesh treats it as a failure.`,
      );
    } else if (/^([45]\d\d|4XX)$/.test(status) && statuses[status] === undefined) {
      const phrase = STATUS_CODES[status];
      const code = status === '4XX' ? REFUSED_CODE : errorCode(phrase ?? `HTTP ${status}`);
      const description = shorten(asLine(response.description), MAX_MESSAGE_LENGTH);
      const message =
        written !== 'DEFAULT' && description.includes(' ') ? description : (phrase ?? REFUSED);
      errors[code] = isOfServer || status === '429' ? { message, retryable: true } : message;
      statuses[status] = code;
    }
  }
  // FastAPI and Nest document few refusals or none, and these are the caller's to put right.
  const usual = [...USUAL_REFUSALS, ...(context.path.includes('{') ? ['404'] : [])];
  for (const status of statuses['4XX'] ? [] : usual.filter((each) => !statuses[each])) {
    errors[REFUSED_CODE] = REFUSED;
    statuses[status] = REFUSED_CODE;
  }
  return { errors, statuses };
}

/** In order of status, with `DEFAULT` last. */
function responsesOf({ definition, references, notes }: Context): [string, JsonObject][] {
  const follow = (response: Json): JsonObject => {
    const followed = attempt(() => references.follow(response));
    if (!(followed instanceof ImportError)) return followed;
    notes.add(`${followed.message} That response is taken to have any body.`);
    return {};
  };
  return Object.entries(asObject(definition.responses))
    .filter(([status]) => !status.startsWith('x-'))
    .map(([status, response]): [string, JsonObject] => [status.toUpperCase(), follow(response)])
    .sort(([a], [b]) => (a < b ? -1 : 1));
}
