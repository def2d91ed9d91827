import type { McpImplementation } from '../../contract.js';
import type { Entry } from '../../reading/entry.js';
import { SHORT_TEXT } from '../../reading/syntax.js';
import { readText, required, type Syntax } from '../../reading/values.js';
import { hasAttachments } from '../../schema/attachments.js';
import { readDeclaredCode } from '../errors.js';
import { type SkillReader } from '../field.js';
import { readLater, record } from '../record.js';
import { boolean, mapSchema, stringSchema, text, textSchema } from '../value-types.js';
import { readHeaders, readUrl, refuseCallValues } from './http-templates.js';

const PROGRAM_KEYS = ['command', 'args', 'env', 'cwd'];

const SERVER_NAME: Syntax = {
  pattern: /^\w[\w.-]{0,63}$/,
  cure: "Write the server's name in the executor's SKILLBUS_MCP_SERVERS, such as files.",
};

const PIN: Syntax = {
  pattern: /^sha256:[0-9a-f]{64}$/,
  cure: 'Let `skillbus import mcp` write it.',
};

const ANNOTATIONS = record({
  title: { ...text(SHORT_TEXT), schema: textSchema() },
  destructiveHint: boolean,
  idempotentHint: boolean,
  openWorldHint: boolean,
});

export const MCP = record({
  server: {
    schema: stringSchema("Its name in the executor's SKILLBUS_MCP_SERVERS."),
    read: readLater,
  },
  url: {
    schema: stringSchema('In place of a name. May hold ${VARIABLE} and ${secrets.NAME}.'),
    read: readLater,
  },
  headers: { schema: mapSchema(), read: readLater },
  tool: { ...text(SHORT_TEXT), schema: textSchema(), suggested: 'read_file' },
  pin: { description: "The hash of the tool's definition.", ...text(PIN) },
  error: {
    schema: stringSchema('The declared error for a result with isError.'),
    read: readDeclaredCode,
  },
  content: {
    ...text(SHORT_TEXT),
    schema: stringSchema('The output field for the blocks that come beside structured content.'),
  },
  annotations: { description: 'Passed on to MCP hosts.', ...ANNOTATIONS },
});

export function readMcp(entry: Entry, skill: SkillReader): McpImplementation {
  const programKeys = PROGRAM_KEYS.filter((key) => entry.keys.includes(key));
  const { server, url, headers, tool = '', ...rest } = MCP.readKeys(entry, skill, programKeys);
  for (const key of programKeys) {
    const message =
      "describes a program, which a contract cannot start. Add the server to the executor's SKILLBUS_MCP_SERVERS, and write `server: NAME` here.";
    entry.get(key).refuse(message);
  }
  if (hasAttachments(skill.get('input_schema')) || hasAttachments(skill.get('output_schema'))) {
    entry.refuse('cannot pass attachments to or from a server. Write a handler or an HTTP skill.');
  }

  const call = { kind: 'mcp' as const, tool, ...rest };
  if (!url.given) {
    if (headers.given) headers.refuse('is only for a server with a `url`.');
    return { ...call, server: readText(required(server, 'server: files'), SERVER_NAME) ?? '' };
  }
  if (server.given) server.refuse('cannot be beside `url`. Keep one.');
  refuseCallValues(entry, 'connection');
  refuseCallValues(headers, 'connection');
  return { ...call, url: readUrl(url), headers: readHeaders(headers) };
}
