import { type HttpImplementation, parseTemplate } from '#contract';
import { isJsonObject, type Json, pointerTo } from '#json';
import type { RunRequest } from '#protocol';
import { appendQuery, buildUrl, queryNamesIn } from './build-url.js';
import type { UpstreamRequest } from './exchange.js';
import { misconfigured, unsafeInput } from './failure.js';
import {
  asText,
  comesFromCaller,
  type Placeholder,
  placeholdersIn,
  refuse,
  render,
  type TemplateValues,
  valueOf,
} from './templates.js';

type Entry = [name: string, value: string];
type CallIdentity = Pick<RunRequest, 'request_id' | 'idempotency_key' | 'traceparent'>;

export const FORM = 'application/x-www-form-urlencoded';

/** Whatever the input holds, it arrives as data: it cannot add a segment, parameter or header. */
export function buildRequest(
  http: HttpImplementation,
  values: TemplateValues,
  call: CallIdentity,
): UpstreamRequest {
  const url = buildUrl(http.url, values);
  const query = Object.entries(http.query).flatMap((entry) => renderQueryEntry(entry, values));
  const rest = unnamedInput(http, values.input);
  const headers = identityHeaders(call);
  let body: string | undefined;

  if (http.send === 'query') {
    refuseReservedNames(http, rest);
    query.push(...asEntries(rest));
  } else {
    headers['content-type'] = http.send === 'json' ? 'application/json' : FORM;
    body = http.send === 'json' ? JSON.stringify(rest) : encodeEntries(asEntries(rest));
  }
  appendQuery(url, encodeEntries(query));
  return { method: http.method, url, headers: { ...headers, ...ownHeaders(http, values) }, body };
}

export function encodeEntries(entries: Entry[]): string {
  // Every server reads %20 as a space, and not every one reads "+" so.
  return new URLSearchParams(entries).toString().replaceAll('+', '%20');
}

function identityHeaders(call: CallIdentity): Record<string, string> {
  return {
    'idempotency-key': call.idempotency_key,
    'x-request-id': call.request_id,
    ...(call.traceparent && { traceparent: call.traceparent }),
  };
}

function ownHeaders(http: HttpImplementation, values: TemplateValues): Record<string, string> {
  const entries = Object.entries(http.headers).flatMap(([written, template]): Entry[] => {
    const name = written.toLowerCase();
    if (name === 'host' && placeholdersIn(template).some(comesFromCaller)) {
      throw misconfigured('The Host header cannot hold an input field or the user.');
    }
    const value = render(template, values, asHeaderText);
    return value === undefined ? [] : [[name, value]];
  });
  return Object.fromEntries(entries);
}

function asHeaderText(value: string, placeholder: Placeholder): string {
  if (/\p{Control}/u.test(value)) {
    throw refuse(placeholder, 'must be one line, without control characters');
  }
  return value;
}

function renderQueryEntry([name, template]: Entry, values: TemplateValues): Entry[] {
  const [first, ...others] = parseTemplate(template);
  if (first?.kind === 'field' && others.length === 0) {
    return entriesFor(name, valueOf(first, values) ?? null, first);
  }
  const value = render(template, values);
  return value === undefined ? [] : [[name, value]];
}

/** A list repeats its name, and null is left out. */
function entriesFor(name: string, value: Json, source: Placeholder): Entry[] {
  const items = Array.isArray(value) ? value : [value];
  return items.filter((item) => item !== null).map((item) => [name, asText(item, source)]);
}

function asEntries(input: Json): Entry[] {
  if (!isJsonObject(input)) throw unsafeInput('The input must be an object.', '');
  return Object.entries(input).flatMap(([name, value]) =>
    entriesFor(name, value, { kind: 'field', name }),
  );
}

function unnamedInput(http: HttpImplementation, input: Json): Json {
  if (!isJsonObject(input)) return input;
  const named = [http.url, ...Object.values(http.headers), ...Object.values(http.query)]
    .flatMap(placeholdersIn)
    .flatMap((placeholder) => (placeholder.kind === 'field' ? [placeholder.name] : []));
  return Object.fromEntries(Object.entries(input).filter(([name]) => !named.includes(name)));
}

/** Under an open schema, a caller could otherwise add a second `tenant=` after the skill's own. */
function refuseReservedNames(http: HttpImplementation, rest: Json): void {
  const reserved = [...queryNamesIn(http.url), ...Object.keys(http.query)];
  const taken = reserved.find((name) => isJsonObject(rest) && Object.hasOwn(rest, name));
  if (taken !== undefined) {
    throw unsafeInput('The skill sets this parameter itself. Leave it out.', pointerTo([taken]));
  }
}
