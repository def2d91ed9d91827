import { stringify } from 'lossless-json';
import { type Address, ANY_APPROVAL, type Approver, httpPathOf, namedHeaders } from '#protocol';
import { readJson, readPortably } from '../../api/exact-json.js';

export interface Call {
  origin: string;
  skill: string;
  /** JSON text. */
  input: string;
  user?: string;
  version?: string;
  isWrite: boolean;
  /** Whose approval it may need. */
  approvers: Approver[];
}

/** A command-line program that can send a request. Headers and bodies are words of the shell. */
interface Tool {
  command: (address: Address, headers: string[], body: string) => string[];
  separator: string;
  escape: (json: string) => string;
}

/** The shell stops with these words if the variable is not set. */
const KEY = '${SKILLBUS_KEY:?Set it to your key}';

export const SNIPPETS = { curl, nats, TypeScript: typescript };

function curl(call: Call): string {
  return script(call, {
    command: (address, headers, body) => [
      `curl -sS ${quoted(call.origin + httpPathOf(address))}`,
      ...headers.map((header) => `-H ${header}`),
      `--data-raw ${body}`,
    ],
    separator: ': ',
    escape: (json) => json,
  });
}

function nats(call: Call): string {
  return script(call, {
    command: (address, headers, body) => [
      `nats --server "$SKILLBUS_URL" --user "${KEY}" --timeout 30s`,
      '--inbox-prefix "_INBOX_$(echo "$SKILLBUS_KEY" | cut -d _ -f 2)"',
      `request --raw ${quoted(`skills.${address}`)}`,
      ...headers.map((header) => `--header ${header}`),
      body,
    ],
    separator: ':',
    // The nats command would take {{ for the start of a template. In JSON it occurs only within texts.
    escape: (json) => json.replaceAll('{{', '{\\u007b'),
  });
}

function script(call: Call, { command, separator, escape }: Tool): string {
  const { skill, input, user, version, isWrite, approvers } = call;
  const authorization = `"Authorization${separator}Bearer ${KEY}"`;
  const approvalId = approvers.length > 0 ? ANY_APPROVAL : undefined;
  const named = namedHeaders({ user, version, approvalId });
  const headers = [
    authorization,
    ...Object.entries(named).map((entry) => quoted(entry.join(separator))),
    ...(isWrite ? [`"Idempotency-Key${separator}$write_id"`] : []),
  ];
  const body = quoted(escape(stringify(readJson(input)) ?? input));
  const invoke = command(`invoke.${skill}`, headers, body);
  const start = isWrite ? ['write_id=$(openssl rand -hex 16)'] : [];
  if (!approvers.includes('user')) return [...start, invoke.join(' \\\n  ')].join('\n');

  const grant = command('approvals.grant', [authorization], '"{\\"id\\":\\"$approval\\"}"');
  return [
    ...start,
    `call() {\n  ${invoke.join(' \\\n    ')}\n}`,
    'reply=$(call)',
    `approval=$(printf %s "$reply" | sed -n 's/.*"approval":{"id":"\\([^"]*\\)","approver":"user".*/\\1/p')`,
    'if [ -n "$approval" ]; then',
    `  ${grant.join(' \\\n    ')} >/dev/null`,
    '  reply=$(call)',
    'fi',
    `printf '%s\\n' "$reply"`,
  ].join('\n');
}

/** One word for a POSIX shell, in which nothing is expanded. */
function quoted(text: string): string {
  return `'${text.replaceAll("'", `'\\''`)}'`;
}

const APPROVING = {
  user: 'confirm: () => true, // In an agent, ask the user.',
  operator: 'waitForOperatorMs: 5 * 60_000,',
};

function typescript({ origin, skill, input, user, version, approvers }: Call): string {
  const body = JSON.stringify(readJson(input) === undefined ? input : readPortably(input), null, 2);
  const options = [
    user && `user: ${JSON.stringify(user)},`,
    version && `version: ${JSON.stringify(version)},`,
    ...approvers.map((approver) => APPROVING[approver]),
  ].filter(Boolean);
  const last = options.length > 0 ? `, {\n  ${options.join('\n  ')}\n}` : '';
  return [
    "import { connect } from 'skillbus';",
    '',
    `const skillbus = await connect({ url: ${JSON.stringify(origin)} });`,
    `const reply = await skillbus.invoke(${JSON.stringify(skill)}, ${body}${last});`,
    'console.log(reply.ok ? reply.output : reply.error.message);',
    'await skillbus.close();',
  ].join('\n');
}
