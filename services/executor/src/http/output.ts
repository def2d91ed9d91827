import { type Node, parseTree } from 'jsonc-parser';
import type { HttpImplementation } from '#contract';

const utf8 = new TextDecoder('utf-8', { fatal: true });

/** The output's JSON text. Throws if the body is not of the kind that the skill receives. */
export function outputOf(
  body: Buffer,
  { receive = 'json', response }: Pick<HttpImplementation, 'receive' | 'response'>,
): string {
  if (receive === 'base64') return JSON.stringify(body.toString('base64'));
  if (receive === 'text') return JSON.stringify(utf8.decode(body));
  try {
    return outputJson(body, response);
  } catch (error) {
    if (receive === 'any') return JSON.stringify(utf8.decode(body));
    throw error;
  }
}

/**
 * A body as the output's JSON text. Values are cut from the text, never parsed and written again,
 * so that a long number keeps its digits. Throws if the body is not JSON.
 */
function outputJson(body: Uint8Array, mapping?: Record<string, string>): string {
  const text = utf8.decode(body).trim();
  if (text === '') return 'null';
  JSON.parse(text);
  if (!mapping) return text;

  const root = parseTree(text);
  const members = Object.entries(mapping).flatMap(([field, pointer]) => {
    const node = stepsOf(pointer).reduce(childOf, root);
    if (!node) return [];
    return `${JSON.stringify(field)}:${text.slice(node.offset, node.offset + node.length)}`;
  });
  return `{${members.join(',')}}`;
}

function stepsOf(pointer: string): string[] {
  const [, ...steps] = pointer.split('/');
  return steps.map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));
}

function childOf(node: Node | undefined, step: string): Node | undefined {
  if (node?.type === 'array') return /^\d+$/.test(step) ? node.children?.[Number(step)] : undefined;
  // Of two members with one name the last counts, as it does for JSON.parse.
  const member = node?.children?.findLast(({ children }) => children?.[0]?.value === step);
  return member?.children?.[1];
}
