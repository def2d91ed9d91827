import { KINDS } from '../kinds.js';
import type { Entry } from '../reading/entry.js';
import { CONNECTION_NAME } from '../reading/syntax.js';
import { readText } from '../reading/values.js';
import { namesToken } from '../template.js';
import type { SkillReader } from './field.js';

const HEADER = "Authorization: 'Bearer ${connection.token}'";

/** Instructions may have been written for another tool, so their `connection` is left alone. */
export function readConnection(entry: Entry, skill: SkillReader): string | undefined {
  const implementation = skill.get('implementation');
  const { executable, composite, hasUpstream } = KINDS[implementation.kind];
  if (!executable) return undefined;

  const name = readText(entry, CONNECTION_NAME);
  const headers = 'headers' in implementation ? implementation.headers : {};
  const sendsToken = Object.values(headers).some(namesToken);
  if (!entry.given) {
    const cause = 'uses ${connection.token}, but the skill names no connection.';
    const block = skill.front.get(implementation.kind).get('headers');
    if (sendsToken) block.refuse(`${cause} Add \`connection: NAME\`.`);
  } else if (composite) {
    entry.refuse('has no use in a pipeline. Name it in the skill of the step that needs it.');
  } else if ('server' in implementation) {
    entry.refuse('needs an MCP server that has a `url` and `headers` here, in place of `server`.');
  } else if ('send' in implementation && (implementation.oauth ?? implementation.basic_auth)) {
    entry.refuse('cannot be beside `oauth` or `basic_auth`. Keep one.');
  } else if (hasUpstream && !sendsToken && name !== undefined) {
    entry.refuse(`gives a token that the skill never sends. Add the header \`${HEADER}\`.`);
  }
  return name;
}

/** A service may store or pass on its parameters, which would hand the token to someone else. */
export function refuseToken(entry: Entry, template: string): void {
  if (!namesToken(template)) return;
  entry.refuse(`has \${connection.token}, which may go only in a header, such as \`${HEADER}\`.`);
}
