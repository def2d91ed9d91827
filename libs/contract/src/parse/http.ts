import { pointerTo } from '#json';
import type { HttpImplementation, JsonSchema } from '../contract.js';
import { parseTemplate } from '../template.js';
import { quote } from '../wording.js';
import type { Entry } from './entry.js';
import { type InputFields, inputFields, readTemplate, readUrl } from './http-templates.js';
import { MAX_TIMEOUT_MS } from './resilience.js';
import { HEADER_NAME } from './syntax.js';
import {
  checkKeys,
  compact,
  readChoice,
  readInteger,
  readMap,
  readText,
  required,
} from './values.js';

const METHODS = ['GET', 'POST', 'PUT', 'PATCH', 'DELETE'] as const;
const KEYS = [
  'method',
  'url',
  'headers',
  'query',
  'send',
  'response',
  'errors',
  'connect_timeout_ms',
  'response_timeout_ms',
  'oauth',
];

export function readHttp(
  entry: Entry,
  inputSchema: JsonSchema | undefined,
  declaredCodes: string[],
): HttpImplementation {
  checkKeys(entry, KEYS);
  const fields = inputSchema === undefined ? undefined : inputFields(inputSchema);
  const method = readMethod(entry.get('method'));
  const usualSend = method === 'GET' || method === 'DELETE' ? 'query' : 'json';
  const send = readChoice(entry.get('send'), ['query', 'json', 'form']) ?? usualSend;
  if (method === 'GET' && send !== 'query') {
    entry.get('send').refuse('asks for a body, which a GET does not have. Set `method: POST`.');
  }

  return compact({
    kind: 'http',
    method,
    url: readUrl(required(entry.get('url'), 'url: ${SHOP_URL}/orders/{order_id}'), fields),
    headers: readHeaders(entry.get('headers'), fields),
    query: readTemplates(entry.get('query'), fields),
    send,
    response: readResponse(entry.get('response')),
    errors: readStatuses(entry.get('errors'), declaredCodes),
    connect_timeout_ms: readInteger(entry.get('connect_timeout_ms'), 1, MAX_TIMEOUT_MS),
    response_timeout_ms: readInteger(entry.get('response_timeout_ms'), 1, MAX_TIMEOUT_MS),
    oauth: readOauth(entry.get('oauth')),
  });
}

function readMethod(entry: Entry): HttpImplementation['method'] {
  const upper = typeof entry.value === 'string' ? entry.value.toUpperCase() : undefined;
  return METHODS.find((method) => method === upper) ?? readChoice(entry, METHODS) ?? 'GET';
}

function readTemplates(entry: Entry, fields: InputFields | undefined): Record<string, string> {
  const templates = readMap(entry, "{ name: '{field}' }").map(([name, template]) => [
    name,
    readTemplate(required(template, `${name}: '{field}'`), fields),
  ]);
  return Object.fromEntries(templates) as Record<string, string>;
}

function readHeaders(entry: Entry, fields: InputFields | undefined): Record<string, string> {
  for (const name of entry.keys.filter((key) => !HEADER_NAME.pattern.test(key))) {
    entry.get(name).refuse(`is not a header name. ${HEADER_NAME.cure}`);
  }
  return readTemplates(entry, fields);
}

function readResponse(entry: Entry): Record<string, string> | undefined {
  if (!entry.given) return undefined;
  const pointers = readMap(entry, '{ status: data.state }').map(([name, source]) => {
    const path = readText(required(source, `${name}: data.${name}`)) ?? '';
    if (path === '' || path.startsWith('/')) return [name, path];
    const steps = path
      .replace(/\[(\d+)\]/g, '.$1')
      .replace(/^\$?\./, '')
      .split('.');
    if (steps.includes('')) source.refuse(`cannot be ${quote(path)}. Write a.b.0 or /a/b/0.`);
    return [name, pointerTo(steps)];
  });
  return Object.fromEntries(pointers) as Record<string, string>;
}

function readStatuses(entry: Entry, declaredCodes: string[]): Record<string, string> {
  const statuses = readMap(entry, '{ 404: ORDER_NOT_FOUND }').map(([status, mapped]) => {
    if (!/^[3-5]\d\d$/.test(status)) mapped.refuse('is not a failing status. Use 300 to 599.');
    const code = readText(required(mapped, `${status}: ORDER_NOT_FOUND`));
    if (code !== undefined && !declaredCodes.includes(code)) {
      mapped.refuse(
        `names ${quote(code)}, which is not declared. Add it to the skill's \`errors\`.`,
      );
    }
    return [status, code];
  });
  return Object.fromEntries(statuses) as Record<string, string>;
}

function readOauth(entry: Entry): HttpImplementation['oauth'] {
  if (!checkKeys(entry, ['token_url', 'client_id', 'client_secret', 'scope'])) return undefined;
  const read = (key: string): string =>
    readTemplate(required(entry.get(key), `${key}: \${secrets.NAME}`), undefined);
  const oauth = compact({
    token_url: readUrl(required(entry.get('token_url'), 'token_url: ${AUTH_URL}/token'), undefined),
    client_id: read('client_id'),
    client_secret: read('client_secret'),
    scope: entry.get('scope').given ? read('scope') : undefined,
  });

  for (const [key, template = ''] of Object.entries(oauth)) {
    if (parseTemplate(template).some(({ kind }) => kind === 'field' || kind === 'user')) {
      const message =
        'depends on the call, but all calls share the token. Use only variables and secrets.';
      entry.get(key).refuse(message);
    }
  }
  return oauth;
}
