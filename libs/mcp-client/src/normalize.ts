import {
  isJsonObject,
  type Json,
  type JsonObject,
  mayBeRounded,
  mayHoldLongNumbers,
  type NumberReader,
  parseJson,
} from '#json';

/** The members that hold MCP's own objects. Any other, such as a schema, may mean its nulls. */
const PROTOCOL_MEMBERS = new Set([
  ...['result', 'serverInfo', 'capabilities', 'tools', 'prompts', 'resources'],
  ...['content', 'resource', 'annotations'],
]);

/** An integer that a double may not hold becomes a string of its digits. */
export const keepDigits: NumberReader = ({ literal, isInteger, isExact }) =>
  isInteger && (!isExact || mayBeRounded(Number(literal))) ? 'string' : 'number';

/**
 * Rewrites a server's response before the SDK parses it. The SDK would round long integers, and
 * refuse the nulls that many serializers write for absent members. Other text is left as it is.
 */
export function normalizeResponse(text: string): string {
  if (!text.includes('null') && !mayHoldLongNumbers(text)) return text;
  const parsed = parseJson(text, (number) => {
    // A task holds its tool's result one level down.
    const member = number.path[number.path[1] === 'result' ? 2 : 1];
    return member === 'structuredContent' ? keepDigits(number) : 'number';
  });
  if (!parsed.ok || !isJsonObject(parsed.value)) return text;
  const { jsonrpc, result } = parsed.value;
  if (jsonrpc === undefined || !isJsonObject(result)) return text;
  return JSON.stringify(withoutNulls(parsed.value));
}

/** `normalizeResponse` for an HTTP body, which is one message or a stream of events. */
export function normalizeBody(
  body: ReadableStream<Uint8Array>,
  contentType: string | null,
): ReadableStream<Uint8Array> {
  const isEvents = contentType?.toLowerCase().startsWith('text/event-stream');
  const normalize = isEvents ? normalizeEvents : normalizeResponse;
  let pending = '';
  const rewrite = new TransformStream<string, string>({
    transform(chunk, controller) {
      const end = isEvents ? Math.max(chunk.lastIndexOf('\n'), chunk.lastIndexOf('\r')) + 1 : 0;
      if (end > 0) {
        controller.enqueue(normalize(pending + chunk.slice(0, end)));
        pending = '';
      }
      pending += chunk.slice(end);
    },
    flush: (controller) => controller.enqueue(normalize(pending)),
  });
  return body
    .pipeThrough(new TextDecoderStream())
    .pipeThrough(rewrite)
    .pipeThrough(new TextEncoderStream());
}

function normalizeEvents(lines: string): string {
  return lines.replace(/(?<=(?:^|[\r\n])data:)[^\r\n]+/g, normalizeResponse);
}

function withoutNulls(value: Json): Json {
  if (Array.isArray(value)) return value.map(withoutNulls);
  if (!isJsonObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value)
      .filter(([name, member]) => member !== null || allowsNull(value, name))
      .map(([name, member]) => [name, PROTOCOL_MEMBERS.has(name) ? withoutNulls(member) : member]),
  );
}

/** Since the revision that brought `resultType`, structured content may be any JSON, and a task may have no end. */
function allowsNull(owner: JsonObject, name: string): boolean {
  return ['structuredContent', 'ttlMs'].includes(name) && typeof owner.resultType === 'string';
}
