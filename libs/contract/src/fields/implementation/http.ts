import { type JsonObject, pointerTo, valueAt } from '#json';
import type { HttpImplementation } from '../../contract.js';
import { quote } from '../../messages.js';
import type { Entry } from '../../reading/entry.js';
import { readChoice, readMap, readText, required } from '../../reading/values.js';
import { hasAttachments, isAttachmentSchema } from '../../schema/attachments.js';
import { parseTemplate } from '../../template.js';
import { readDeclaredCode } from '../errors.js';
import { type SkillReader, validInputSchema } from '../field.js';
import { record } from '../record.js';
import { choice, mapSchema, stringSchema, textSchema, timeout } from '../value-types.js';
import {
  type InputFields,
  inputFieldsOf,
  readHeaders,
  readTemplate,
  readTemplates,
  readUrl,
  refuseCallValues,
} from './http-templates.js';

const METHODS = ['GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE'] as const;
const METHOD_SPELLINGS: JsonObject[] = [
  { enum: [...METHODS] },
  { pattern: `^(${METHODS.join('|').toLowerCase()})$`, type: 'string' },
];
const STYLE = choice('comma', 'space', 'pipe', 'json', 'deep', 'spread');
const TEMPLATE = { schema: textSchema(), read: (entry: Entry) => readTemplate(entry) };
const OPTIONAL_TEMPLATE = {
  ...TEMPLATE,
  read: (entry: Entry) => (entry.given ? readTemplate(entry) : undefined),
};

const BASIC_AUTH = record({ username: { ...TEMPLATE, suggested: '${NAME}' }, password: TEMPLATE });

const OAUTH = record({
  token_url: { ...TEMPLATE, read: (entry) => readUrl(entry), suggested: '${AUTH_URL}/token' },
  client_id: { ...TEMPLATE, suggested: '${secrets.NAME}' },
  client_secret: { ...TEMPLATE, suggested: '${secrets.NAME}' },
  client_auth: {
    description: 'Where the id and secret go. Default: basic.',
    ...choice('basic', 'body'),
  },
  scope: OPTIONAL_TEMPLATE,
  audience: OPTIONAL_TEMPLATE,
  resource: OPTIONAL_TEMPLATE,
});

export const HTTP = record({
  method: { schema: { anyOf: METHOD_SPELLINGS }, read: readMethod },
  url: {
    ...withFields(
      stringSchema('May hold {field}, ${VARIABLE}, ${secrets.NAME} and ${user}.'),
      readUrl,
    ),
    suggested: '${SHOP_URL}/orders/{order_id}',
  },
  headers: withFields(mapSchema(), readHeaders),
  query: withFields(mapSchema(), readTemplates),
  send: {
    description: 'Where the fields that no template names go.',
    ...choice('query', 'json', 'form', 'multipart', 'text', 'raw'),
  },
  body: withFields(
    stringSchema("The one field that is the whole body, such as '{items}'."),
    readBodyField,
  ),
  styles: {
    description: "How each field's list or object is written.",
    ...withFields(mapSchema(STYLE.schema), readStyles),
  },
  receive: {
    description: 'What the upstream answers with.',
    ...choice('json', 'text', 'base64', 'any', 'attachment'),
  },
  response: {
    description: "Each output field's path in the upstream's JSON.",
    schema: mapSchema(),
    read: readResponse,
  },
  errors: {
    description: 'A declared error for each status.',
    schema: mapSchema({ type: 'string' }),
    read: readStatuses,
  },
  error_message: {
    description: "The path of the reason in an error's JSON, or false to withhold it.",
    schema: { type: ['string', 'boolean'] },
    read: readErrorMessage,
  },
  connect_timeout_ms: timeout,
  response_timeout_ms: timeout,
  oauth: OAUTH,
  basic_auth: BASIC_AUTH,
});

export function readHttp(entry: Entry, skill: SkillReader): HttpImplementation {
  const http = HTTP.readKeys(entry, skill);
  const { response, receive } = http;
  if (response && receive && receive !== 'json') {
    entry.get('response').refuse(`picks fields from JSON. Remove it, or \`receive: ${receive}\`.`);
  }
  refuseCallValues(entry.get('oauth'), 'token');
  refuseCallValues(entry.get('basic_auth'), 'credentials');
  const send = sendingOf(entry, http);
  checkFiles(entry, { ...http, send }, skill);
  return { kind: 'http', ...http, send };
}

/** Sent or received in any other way, an attachment would be only its id and name. */
function checkFiles(
  entry: Entry,
  { send, body, receive }: Partial<HttpImplementation>,
  skill: SkillReader,
): void {
  const input = validInputSchema(skill);
  if (
    input !== undefined &&
    send === 'raw' &&
    !isAttachmentSchema(valueAt(input, ['properties', body ?? '']))
  ) {
    entry
      .get('send')
      .refuse("needs an input field of the type attachment. Name it, as in `body: '{file}'`.");
  } else if (hasAttachments(input) && send !== 'raw' && send !== 'multipart') {
    entry.get('send').refuse('must be multipart or raw, as the input has an attachment.');
  }
  const output = skill.get('output_schema');
  if (receive === 'attachment' && !isAttachmentSchema(output)) {
    entry.get('receive').refuse('makes the output a file. Write `output_schema: attachment`.');
  } else if (receive !== 'attachment' && hasAttachments(output)) {
    entry.get('receive').refuse('must be attachment, as the output has one.');
  }
}

/** A key whose value may name input fields. */
function withFields<Value>(
  schema: JsonObject,
  read: (entry: Entry, fields?: InputFields) => Value,
) {
  return {
    schema,
    read: (entry: Entry, skill: SkillReader) => read(entry, skill.once(inputFieldsOf)),
  };
}

function readMethod(entry: Entry): HttpImplementation['method'] {
  const upper = typeof entry.value === 'string' ? entry.value.toUpperCase() : undefined;
  return METHODS.find((method) => method === upper) ?? readChoice(entry, METHODS) ?? 'GET';
}

function sendingOf(
  entry: Entry,
  { method, body, send: written }: Partial<HttpImplementation>,
): HttpImplementation['send'] {
  const hasNoBody = method === 'GET' || method === 'HEAD';
  const usual = body === undefined && (hasNoBody || method === 'DELETE') ? 'query' : 'json';
  const send = written ?? usual;
  if (hasNoBody && send !== 'query') {
    const asking = entry.get(body === undefined ? 'send' : 'body');
    asking.refuse(`asks for a body, which a ${method} does not have. Set \`method: POST\`.`);
  } else if (send === 'query' && body !== undefined) {
    entry
      .get('send')
      .refuse('cannot be "query" beside `body`. Write json, form, multipart, text or raw.');
  } else if (send === 'text' && !entry.get('body').given) {
    entry.get('send').refuse("needs the field that holds the text. Add `body: '{text}'`.");
  }
  return send;
}

function readBodyField(entry: Entry, fields: InputFields | undefined): string | undefined {
  if (!entry.given) return undefined;
  const [first, ...others] = parseTemplate(readTemplate(entry, fields));
  if (first?.kind === 'field' && others.length === 0) return first.name;
  if (!entry.faulty) entry.refuse("must be one input field, such as '{items}'.");
  return undefined;
}

function readStyles(entry: Entry, fields: InputFields | undefined): HttpImplementation['styles'] {
  if (!entry.given) return undefined;
  return readMap(entry, '{ tags: comma }', (style, name) => {
    if (fields && !fields.has(name))
      style.refuse('is not an input field. Add it to `input_schema`.');
    return STYLE.read(required(style, `${name}: comma`));
  }) as HttpImplementation['styles'];
}

function readResponse(entry: Entry): Record<string, string> | undefined {
  if (!entry.given) return undefined;
  return readMap(entry, '{ status: data.state }', (source, name) =>
    readPointer(required(source, `${name}: data.${name}`)),
  );
}

function readErrorMessage(entry: Entry): HttpImplementation['error_message'] {
  if (!entry.given || entry.value === true) return undefined;
  return entry.value === false ? false : readPointer(entry);
}

/** A path into the upstream's JSON, as a JSON pointer. */
function readPointer(entry: Entry): string {
  const path = readText(entry) ?? '';
  if (path === '' || path.startsWith('/')) return path;
  const steps = path
    .replace(/\[(\d+)\]/g, '.$1')
    .replace(/^\$?\./, '')
    .split('.');
  if (steps.includes('')) entry.refuse(`cannot be ${quote(path)}. Write a.b.0 or /a/b/0.`);
  return pointerTo(steps);
}

function readStatuses(entry: Entry, skill: SkillReader): Record<string, string> {
  return readMap(entry, '{ 404: ORDER_NOT_FOUND }', (mapped, status) => {
    if (!/^([3-5]\d\d|4XX)$/.test(status))
      mapped.refuse('is not a failing status. Use 300 to 599, or 4XX.');
    return readDeclaredCode(required(mapped, `${status}: ORDER_NOT_FOUND`), skill);
  }) as Record<string, string>;
}
