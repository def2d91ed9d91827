import { parse, type ParseError, printParseErrorCode } from 'jsonc-parser';
import { z } from 'zod';
import { namesIn, parseTemplate } from '#contract';
import { isJsonObject, mapValues } from '#json';

const EXAMPLE = '{"mcpServers": {"files": {"command": "mcp-server-filesystem", "args": ["/srv"]}}}';
const CREDENTIAL_NAME = /key|token|secret|passw|authorization|cookie|credential/i;
const MIN_CREDENTIAL_LENGTH = 8;

const texts = z.record(z.string(), z.string()).default({});
const list = z.array(z.string()).default([]);
const PROGRAM = z.object({
  command: z.string().min(1),
  args: list,
  env: texts,
  cwd: z.string().optional(),
  /** What it may reach, written as in a contract. */
  files: list,
  network: list,
  confined: z.boolean().default(true),
});
const ADDRESS = z.object({ url: z.string().min(1), headers: texts });
const ACCESS = z.object({
  allow_published: z.boolean().default(false),
  /** All callers use one connection, as the server keeps nothing between calls. */
  shared: z.boolean().default(false),
});

export type Program = z.infer<typeof PROGRAM>;
export type Address = z.infer<typeof ADDRESS>;
export type Endpoint = Program | Address;

/** Its texts may hold `${VARIABLE}` and `${secrets.NAME}`. */
export type NamedServer = Endpoint & z.infer<typeof ACCESS>;

type Settings<Held> = Record<'secrets' | 'variables', Held>;

/** Reads the list that MCP hosts share, and ignores their own keys in it. */
export function parseServers(json: string): Map<string, NamedServer> {
  const parsed = parseWithComments(json);
  const root = isJsonObject(parsed) ? parsed : undefined;
  const listed = root?.mcpServers ?? root?.servers ?? root;
  if (!isJsonObject(listed)) throw new Error(`It must be JSON such as ${EXAMPLE}.`);

  const servers = new Map<string, NamedServer>();
  for (const [name, entry] of Object.entries(listed)) {
    if (isJsonObject(entry) && entry.disabled === true) continue;
    const endpoint = isJsonObject(entry) && entry.url ? ADDRESS : PROGRAM;
    const { data, error } = endpoint.and(ACCESS).safeParse(entry);
    if (data) servers.set(name, data);
    const [issue] = error?.issues ?? [];
    if (issue)
      throw new Error(`It has a fault at ${[name, ...issue.path].join('.')}: ${issue.message}.`);
  }
  return servers;
}

/** Editors allow comments and trailing commas in their `mcp.json`. */
function parseWithComments(json: string): unknown {
  const text = json.replace(/^\uFEFF/, '');
  const errors: ParseError[] = [];
  const value: unknown = parse(text, errors, { allowTrailingComma: true });
  const [first] = errors;
  if (!first) return value;
  const line = text.slice(0, first.offset).split('\n').length;
  const fault = printParseErrorCode(first.error);
  throw new Error(`It has a fault on line ${line} (${fault}). It must be JSON such as ${EXAMPLE}.`);
}

/** The names of the secrets and variables that an endpoint asks for. */
export function settingsOf(endpoint: Endpoint): Settings<string[]> {
  const written =
    'url' in endpoint
      ? [endpoint.url, ...Object.values(endpoint.headers)]
      : [
          endpoint.command,
          ...endpoint.args,
          ...Object.values(endpoint.env),
          endpoint.cwd ?? '',
          ...endpoint.files,
          ...endpoint.network,
        ];
  return { secrets: namesIn(written, 'secret'), variables: namesIn(written, 'variable') };
}

/** People paste tokens straight into these lists. */
export function literalCredentialsOf(endpoint: Endpoint): string[] {
  return Object.entries('url' in endpoint ? endpoint.headers : endpoint.env)
    .filter(([name, value]) => CREDENTIAL_NAME.test(name) && !value.includes('${'))
    .map(([, value]) => value.replace(/^(Bearer|Basic) /, ''))
    .filter((value) => value.length >= MIN_CREDENTIAL_LENGTH);
}

export function fillProgram(program: Program, values: Settings<Record<string, string>>): Program {
  const fillAll = (texts: string[]): string[] => texts.map((text) => fill(text, values));
  return {
    command: fill(program.command, values),
    args: fillAll(program.args),
    env: mapValues(program.env, (text) => fill(text, values)),
    cwd: program.cwd && fill(program.cwd, values),
    files: fillAll(program.files),
    network: fillAll(program.network),
    confined: program.confined,
  };
}

/** Other braces stay as they are, since an argument may be JSON or a script. */
export function fill(text: string, values: Settings<Record<string, string>>): string {
  const pieces = parseTemplate(text).map((part) => {
    if (part.kind === 'text') return part.text;
    if (part.kind === 'field') return `{${part.name}}`;
    if (part.kind === 'user') return '${user}';
    if (part.kind === 'token') return '${connection.token}';
    return (part.kind === 'secret' ? values.secrets : values.variables)[part.name];
  });
  return pieces.join('');
}
