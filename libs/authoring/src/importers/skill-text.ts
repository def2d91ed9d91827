import { Document, isScalar, type Node, visit, type YAMLMap, type YAMLSeq } from 'yaml';
import { type ParsedSkill, parseSkill, shorten } from '#contract';
import type { JsonObject } from '#json';
import { sourceOf } from '../source-of.js';
import { type Files, ImportError } from './draft.js';

export const SKILL_FILE = 'SKILL.md';

const LINE_WIDTH = 100;
const MAX_FLOW_LENGTH = 60;
const MAX_DESCRIPTION_LENGTH = 1024;
const MAX_BODY_LENGTH = 256 * 1024;
const MAX_REASONS = 3;

export function skillText(front: JsonObject, body: string): string {
  const document = new Document(front, { aliasDuplicateObjects: false });
  preferFlow(document);
  return joinSkillText(document, shorten(body, MAX_BODY_LENGTH));
}

export function joinSkillText(front: Document, body: string): string {
  const yaml = front.toString({ lineWidth: LINE_WIDTH, singleQuote: true, blockQuote: 'literal' });
  return `---\n${yaml}---\n${body === '' ? '' : `\n${body}\n`}`;
}

/** Undefined when the text has no front matter. */
export function splitSkillText(text: string): { front: string; body: string } | undefined {
  const lines = text.trimStart().split(/\r?\n/);
  const closing = lines.findIndex((line, index) => index > 0 && line.trimEnd() === '---');
  if (lines[0]?.trimEnd() !== '---' || closing < 0) return undefined;
  const front = lines.slice(1, closing).join('\n');
  return {
    front: `${front}\n`,
    body: lines
      .slice(closing + 1)
      .join('\n')
      .trim(),
  };
}

/** Puts each short list or map of plain values on one line, as a person would. */
export function preferFlow(root: Document | Node): void {
  const collapse = (node: YAMLMap | YAMLSeq, values: unknown[]): void => {
    node.flow = values.every(isScalar) && JSON.stringify(node).length <= MAX_FLOW_LENGTH;
  };
  visit(root, {
    Seq: (_, node) => collapse(node, node.items),
    Map(key, node) {
      if (key !== null)
        collapse(
          node,
          node.items.map(({ value }) => value),
        );
    },
  });
}

/** A text's first paragraph serves as the description. The body has the whole, if there is more. */
export function describedBy(text: string): { description: string; body: string } {
  const [first = ''] = text.split(/\n[ \t]*\n/);
  const description = shorten(first.replace(/\s+/g, ' '), MAX_DESCRIPTION_LENGTH);
  return { description, body: description === text.replace(/\s+/g, ' ') ? '' : text };
}

export function parseFiles(folder: string, files: Files): ParsedSkill {
  return parseSkill(sourceOf(folder, files));
}

export function refusalOf({ problems }: ParsedSkill): ImportError {
  const errors = problems.filter(({ severity }) => severity === 'error').slice(0, MAX_REASONS);
  const reasons = errors.map(({ message }) => message).join(' ');
  return new ImportError(`Its contract would not pass "skillbus check": ${reasons}`);
}
