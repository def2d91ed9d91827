import { shorten } from '#contract';
import { isJsonObject, type Json, type JsonObject, keysOf, mapValues, MAX_JSON_DEPTH } from '#json';
import type { Tool } from '#mcp-client';
import { refuseDeepNesting } from './document.js';
import { type Draft, draftEach, type Import, ImportError, type ImportOptions } from './draft.js';
import { generate } from './generated-skill.js';
import { filled, asLine, asObject, asText } from './loose.js';
import { withNames } from './names.js';
import type { Translation } from './schema/bundle.js';
import type { Side } from './schema/keywords.js';
import { References } from './schema/references.js';
import { Translator } from './schema/translator.js';
import { describedBy } from './skill-text.js';

const TOOL_ERROR = 'TOOL_ERROR';
/** The first call also waits for the server to start. */
const TIMEOUT_MS = 30_000;

/** These may bring fields that `properties` does not list. */
const OPEN_TO_MORE = ['$ref', 'allOf', 'anyOf', 'oneOf', 'if', 'patternProperties'];

/** The output field for what a tool gives beside its structured content. */
const BLOCKS_FIELD = 'content_blocks';
const MAX_TITLE_LENGTH = 256;

const BLOCKS = {
  type: 'array',
  description: "The tool's answer, as blocks of text, images, audio or resources.",
  items: {
    type: 'object',
    properties: { type: { type: 'string' }, text: { type: 'string' } },
    required: ['type'],
  },
};

/** What a tool with no output schema returns. */
const CONTENT = { type: 'object', properties: { content: BLOCKS }, required: ['content'] };

export interface McpSource {
  name: string;
  /** How contracts reach the server, if not by its name. */
  address?: { url: string; headers?: Record<string, string> };
  /** The connection whose token the headers of `address` send. */
  connection?: string;
  tools: { tool: Tool; pin: string }[];
  /** The tools to import. Without it, all. */
  only?: string[];
}

export function importMcp(server: McpSource, options: ImportOptions = {}): Import {
  const source = `mcp:${server.name}`;
  // Of two tools with one name, an executor calls the last.
  const tools = new Map(server.tools.map((offer) => [offer.tool.name, offer]));
  const unknown = server.only?.find((name) => !tools.has(name));
  if (unknown !== undefined) {
    throw new ImportError(
      `There is no tool ${unknown}. There are: ${[...tools.keys()].join(', ')}.`,
    );
  }
  const items = [...tools].map(([id, offer]) => ({ id, wish: id, ...offer }));
  const chosen = withNames(items, source, options).filter(
    ({ id }) => server.only?.includes(id) ?? true,
  );
  const place = server.address ?? { server: server.name };
  const drafted = draftEach(chosen, ({ name, tool, pin }) =>
    draftOf(
      name,
      tool,
      { ...place, tool: tool.name, pin, error: TOOL_ERROR },
      { server: server.name, domain: options.domain, connection: server.connection },
    ),
  );
  return { source, ...drafted, ids: [...tools.keys()], settings: [] };
}

function draftOf(
  name: string,
  tool: Tool,
  mcp: JsonObject,
  { server, domain, connection }: { server: string; domain?: string; connection?: string },
): Draft {
  const isJob = tool.execution?.taskSupport === 'required';
  const title = shorten(asLine(tool.title ?? tool.annotations?.title), MAX_TITLE_LENGTH);
  const { destructiveHint, idempotentHint, openWorldHint } = tool.annotations ?? {};
  const annotations = filled({ title, destructiveHint, idempotentHint, openWorldHint });
  const { schema, content, notes } = outputOf(tool);
  const { description, body } = describedBy(asText(tool.description) || title || tool.name);
  const effect = tool.annotations?.readOnlyHint === true ? 'read' : 'write';
  return generate({
    id: tool.name,
    name,
    permission: `${server}:${effect}`,
    front: {
      domain,
      description,
      effect,
      ...(isJob ? { mode: 'job' } : { timeout_ms: TIMEOUT_MS }),
      connection,
      mcp: filled({ ...mcp, content, annotations }),
      errors: { [TOOL_ERROR]: 'The tool reported an error.' },
    },
    body,
    input: translate(closed(tool.inputSchema as Json), 'input'),
    output: translate(schema, 'output'),
    notes,
  });
}

function outputOf({ outputSchema }: Tool): { schema: Json; content?: string; notes: string[] } {
  if (!outputSchema) return { schema: CONTENT, notes: [] };
  const schema = outputSchema as JsonObject;
  const fields = asObject(schema.properties);
  const isPlain = schema.type === 'object' && !OPEN_TO_MORE.some((keyword) => keyword in schema);
  if (!isPlain || BLOCKS_FIELD in fields) {
    const note =
      'Its output schema has no room for text beside the structured content, so that is left out.';
    return { schema, notes: [note] };
  }
  const blocks = { ...BLOCKS, description: 'What else the tool gave, such as text or images.' };
  const properties = { ...fields, [BLOCKS_FIELD]: blocks };
  return { schema: { ...schema, properties }, content: BLOCKS_FIELD, notes: [] };
}

/** A server drops a field that it does not know, so a misspelt `dryRun` would be a real run. */
function closed(schema: Json, depth = 0): Json {
  if (!isJsonObject(schema) || depth > MAX_JSON_DEPTH) return schema;
  if (OPEN_TO_MORE.some((keyword) => keyword in schema)) return schema;
  const { properties, items } = schema;
  if (isJsonObject(items)) return { ...schema, items: closed(items, depth + 1) };
  if (keysOf(properties).length === 0) return schema;
  const inner = mapValues(asObject(properties), (field) => closed(field, depth + 1));
  return { additionalProperties: false, ...schema, properties: inner };
}

function translate(schema: Json, side: Side): Translation {
  refuseDeepNesting(schema);
  // The SDK writes every number as a double, so only answers can hold long integers.
  return new Translator(new References(schema), side, { bigints: side === 'output' }).translate(
    schema,
  );
}
