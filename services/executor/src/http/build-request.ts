import { type HttpImplementation, namesIn, parseTemplate, templatesOf } from '#contract';
import { type BigJson, isJsonObject, pointerTo, stringifyBigJson } from '#json';
import { isAttachment, type RunRequest } from '#protocol';
import { misconfigured, unsafeInput } from '../run-failed.js';
import { appendQuery, buildUrl, queryNamesIn } from './build-url.js';
import type { RequestBody, UpstreamRequest } from './exchange.js';
import type { OpenFile } from './files.js';
import { type FormEntry, multipart } from './multipart.js';
import { entriesFor, type NameValue, withJoinedFields } from './styles.js';
import {
  asText,
  comesFromCaller,
  fieldOf,
  type Placeholder,
  placeholdersIn,
  refuse,
  render,
  type TemplateValues,
  valueOf,
} from './templates.js';

type CallIdentity = Pick<RunRequest, 'request_id' | 'idempotency_key' | 'traceparent'>;

export const FORM = 'application/x-www-form-urlencoded';

/** Whatever the input holds, it arrives as data: it cannot add a segment, parameter or header. */
export function buildRequest(
  http: HttpImplementation,
  given: TemplateValues,
  call: CallIdentity,
  open?: OpenFile,
): UpstreamRequest {
  const { styles = {} } = http;
  const values = { ...given, styles, input: withJoinedFields(given.input, styles) };
  const url = buildUrl(http.url, values);
  const rest = unnamedInput(http, values.input);
  const query = queryOf(http, values, http.send === 'query' || http.body !== undefined ? rest : {});
  appendQuery(url, encodeEntries(query));

  const body = bodyOf(http, values, rest, open);
  const headers = {
    ...identityHeaders(call),
    ...(http.receive && http.receive !== 'json' && { accept: 'application/json, */*;q=0.8' }),
    ...(http.receive === 'attachment' && { accept: '*/*', 'accept-encoding': 'identity' }),
    ...(body && { 'content-type': body.type }),
    ...(http.basic_auth && { authorization: basicAuthorization(http.basic_auth, values) }),
    ...renderHeaders(http.headers, values),
  };
  return { method: http.method, url, headers, body: body?.content };
}

export function encodeEntries(entries: NameValue[]): string {
  // Every server reads %20 as a space, and not every one reads "+" so, or %2C as a separator.
  return new URLSearchParams(entries).toString().replaceAll('+', '%20').replaceAll('%2C', ',');
}

function bodyOf(
  { send, body }: HttpImplementation,
  values: TemplateValues,
  rest: BigJson,
  open?: OpenFile,
): { type: string; content: RequestBody } | undefined {
  const content = body === undefined ? rest : fieldOf(values.input, body);
  if (send === 'query' || content === undefined) return undefined;
  switch (send) {
    case 'json':
      return { type: 'application/json', content: stringifyBigJson(content) };
    case 'form':
      return { type: FORM, content: encodeEntries(formEntries(content, values)) };
    case 'multipart':
      return multipart(
        open ? entriesWithFiles(content, values, open) : formEntries(content, values),
      );
    case 'raw':
      if (!open || !isAttachment(content)) throw misconfigured('The body is not an attachment.');
      return {
        type: content.media_type,
        content: { size: content.size, open: () => open(content) },
      };
    case 'text':
      return {
        type: 'text/plain; charset=utf-8',
        content: asText(content, { kind: 'field', name: body ?? '' }),
      };
  }
}

/** Under an open schema, a caller could otherwise add a second `tenant=` after the skill's own. */
function queryOf(http: HttpImplementation, values: TemplateValues, rest: BigJson): NameValue[] {
  const reserved = [...queryNamesIn(http.url), ...Object.keys(http.query)];
  const refuseReserved = (field: string, names: string[]): void => {
    if (!names.some((name) => reserved.includes(name))) return;
    throw unsafeInput('The skill sets this parameter itself. Leave it out.', pointerTo([field]));
  };

  const named = Object.entries(http.query).flatMap(([name, template]): NameValue[] => {
    const [first, ...others] = parseTemplate(template);
    if (first?.kind !== 'field' || others.length > 0) {
      const value = render(template, values);
      return value === undefined ? [] : [[name, value]];
    }
    const entries = entriesFor(name, valueOf(first, values) ?? null, first, values.styles);
    refuseReserved(
      first.name,
      entries.map(([each]) => each).filter((each) => each !== name),
    );
    return entries;
  });
  const unnamed = fieldEntries(rest, values).flatMap(({ field, entries }) => {
    refuseReserved(field, [field, ...entries.map(([name]) => name)]);
    return entries;
  });
  return [...named, ...unnamed];
}

function fieldEntries(
  input: BigJson,
  { styles }: TemplateValues,
): { field: string; entries: NameValue[] }[] {
  if (!isJsonObject(input)) throw unsafeInput('The input must be an object.', '');
  return Object.entries(input).map(([name, value]) => ({
    field: name,
    entries: entriesFor(name, value, { kind: 'field', name }, styles),
  }));
}

function formEntries(content: BigJson, values: TemplateValues): NameValue[] {
  return fieldEntries(content, values).flatMap(({ entries }) => entries);
}

/** The files come last, as servers that stream a form expect. */
function entriesWithFiles(content: BigJson, values: TemplateValues, open: OpenFile): FormEntry[] {
  const fields = fieldEntries(content, values).map(({ field, entries }) => {
    const files = [fieldOf(content, field)].flat(1).filter(isAttachment);
    return {
      texts: files.length > 0 ? [] : entries,
      files: files.map((file): FormEntry => [field, { file, open }]),
    };
  });
  return [...fields.flatMap(({ texts }) => texts), ...fields.flatMap(({ files }) => files)];
}

function basicAuthorization(
  { username, password }: NonNullable<HttpImplementation['basic_auth']>,
  values: TemplateValues,
): string {
  const pair = [username, password].map((template) => render(template, values)).join(':');
  return `Basic ${Buffer.from(pair).toString('base64')}`;
}

function identityHeaders(call: CallIdentity): Record<string, string> {
  return {
    'idempotency-key': call.idempotency_key,
    'x-request-id': call.request_id,
    ...(call.traceparent && { traceparent: call.traceparent }),
  };
}

export function renderHeaders(
  headers: Record<string, string>,
  values: TemplateValues,
): Record<string, string> {
  const entries = Object.entries(headers).flatMap(([written, template]): NameValue[] => {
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

function unnamedInput(http: HttpImplementation, input: BigJson): BigJson {
  if (!isJsonObject(input)) return input;
  const named = namesIn(templatesOf(http), 'field');
  return Object.fromEntries(
    Object.entries(input).filter(([name]) => name !== http.body && !named.includes(name)),
  );
}
