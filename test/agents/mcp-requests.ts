import fc from 'fast-check';
import {
  CLIENT_CAPABILITIES_META_KEY,
  CLIENT_INFO_META_KEY,
  LOG_LEVEL_META_KEY,
  PROTOCOL_VERSION_META_KEY,
  RELATED_TASK_META_KEY,
} from '@modelcontextprotocol/server';

/** Each part of a request, by field. A field that is undefined is left out. */
type Parts = Record<'http' | 'headers' | 'message' | 'params' | 'meta', Record<string, unknown>>;

type Change = readonly [part: keyof Parts, field: string, value: unknown];

const MODERN = '2026-07-28';

const CALLS: [name: string, input?: object][] = [
  ['weigh_parcel', { amount: 2, unit: 'kg' }],
  ['weigh_parcel', { amount: 2, unit: 'oz' }],
  ['weigh_parcel', { amount: 2, unit: 'kg', ['__proto__']: 1 }],
  ['list_sizes'],
  ['add_up', { input: [1, 2] }],
  ['save_note', { note: 'never confirmed' }],
  ['read_salaries', {}],
  ['House_Style', {}],
  ['no_such_tool', {}],
  ['=?base64?YWRkX3Vw?=', {}],
];

const ODD = [undefined, null, 7, 1.5, '', 'text', [], {}];

/** What a field may be changed to. Some of these are allowed, and most are not. */
const CHANGES: Record<keyof Parts, Record<string, unknown[]>> = {
  http: { method: ['PUT', 'DELETE'] },
  headers: {
    accept: ['application/json', 'text/event-stream', '*/*'],
    'content-type': ['text/plain', 'application/json; charset=utf-8', 'application/jsonl'],
    'mcp-protocol-version': [undefined, '', '2025-03-26', '2025-11-25', MODERN, '2030-01-01'],
    'mcp-method': [undefined, 'tools/call', 'tools/list'],
    'mcp-name': [undefined, 'list_sizes', '=?base64?YWRkX3Vw?='],
    'mcp-session-id': ['a-session'],
  },
  message: { jsonrpc: [undefined, '1.0'], id: ODD, method: [undefined, 'tools/cal'], result: [{}] },
  params: { name: ODD, arguments: ODD, _meta: ODD, task: ODD, requestState: ODD, other: [1] },
  meta: {
    progressToken: ODD,
    traceparent: ODD,
    'com.example/own': ODD,
    [PROTOCOL_VERSION_META_KEY]: [...ODD, '2025-11-25', MODERN, '2030-01-01'],
    [CLIENT_INFO_META_KEY]: ODD,
    [LOG_LEVEL_META_KEY]: [...ODD, 'debug'],
    [RELATED_TASK_META_KEY]: [...ODD, { taskId: 'a' }],
    [CLIENT_CAPABILITIES_META_KEY]: [
      ...ODD,
      ...[7, {}, { form: {} }, { url: {} }].map((elicitation) => ({ elicitation })),
    ],
  },
};

const changes = Object.entries(CHANGES).flatMap(([part, fields]) =>
  Object.entries(fields).flatMap(([field, values]) =>
    values.map((value) => [part, field, value] as Change),
  ),
);

const eras = ['legacy', 'modern'] as const;

/** Every call as it should be made, and every single change to one of them, in both eras. */
export const LISTED_REQUESTS = eras.flatMap((era) => [
  ...CALLS.map((call) => requestOf(era, call, [])),
  ...changes.map((change) => requestOf(era, ['list_sizes'], [change])),
]);

export const generatedRequest = fc
  .tuple(
    fc.constantFrom(...eras),
    fc.constantFrom(...CALLS),
    fc.array(fc.constantFrom(...changes), { maxLength: 3 }),
  )
  .map((choices) => requestOf(...choices));

export type McpRequest = ReturnType<typeof requestOf>;

function requestOf(era: (typeof eras)[number], [name, input]: (typeof CALLS)[0], made: Change[]) {
  const isModern = era === 'modern';
  const envelope = {
    [PROTOCOL_VERSION_META_KEY]: MODERN,
    [CLIENT_CAPABILITIES_META_KEY]: { elicitation: {} },
  };
  const meta = isModern ? envelope : {};
  const params = { name, arguments: input, _meta: meta };
  const message = { jsonrpc: '2.0', id: 1, method: 'tools/call', params };
  const headers = {
    accept: 'application/json, text/event-stream',
    'content-type': 'application/json',
    'mcp-protocol-version': isModern ? MODERN : '2025-06-18',
    ...(isModern && { 'mcp-method': 'tools/call', 'mcp-name': name }),
  };
  const http = { method: 'POST' };
  const parts: Parts = { http, headers, message, params, meta };
  for (const [part, field, value] of made) parts[part][field] = value;
  const sent = JSON.parse(JSON.stringify(headers)) as Record<string, string>;
  return { ...http, headers: sent, body: JSON.stringify(message) };
}

/** The status and the last message of a response, without what differs from call to call. */
export async function answerIn(response: Response): Promise<{ status: number; message: unknown }> {
  const text = await response.text();
  const isStream = response.headers.get('content-type')?.startsWith('text/event-stream');
  const json = (isStream ? text.split('\ndata: ').at(-1)! : text)
    .replaceAll(/[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/g, 'an id')
    .replaceAll(/"(duration_ms|\w+_at)":[^,}]+/g, '"$1":0');
  return { status: response.status, message: json === '' ? undefined : JSON.parse(json) };
}
