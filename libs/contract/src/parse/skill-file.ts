import { isJsonObject } from '#json';
import type { Path } from '../schema/subschemas.js';
import { Entry, type Origin } from './entry.js';
import { KNOWN_KEYS } from './keys.js';
import { type ReadYaml, readYaml } from './yaml.js';

const MAX_FRONT_MATTER_LENGTH = 256 * 1024;
const FENCE = /^---[ \t]*$/;

/** A top-level key with a value on its line, and the indented lines that continue it. */
const INLINE_VALUE = /^([\w-]+): +(\S.*(?:\n[ \t]+\S.*)*)/gm;

export interface SkillFile {
  front: Entry;
  body: string;
  inexact: Path[];
}

/** Splits SKILL.md into its front matter and its Markdown. */
export function readSkillFile(text: string, origin: Origin): SkillFile | undefined {
  const fail = (line: number, message: string): undefined => {
    origin.problems.error(origin.file, line, message);
  };

  const lines = text.split('\n');
  const opening = lines.findIndex((line) => line.trim() !== '');
  if (!FENCE.test(lines[opening]?.trimStart() ?? '')) {
    return { front: new Entry({}, { line: 1 }, origin), body: text.trim(), inexact: [] };
  }
  const closing = lines.findIndex((line, index) => index > opening && FENCE.test(line));
  if (closing < 0) {
    fail(opening + 1, 'The front matter never ends. Close it with a line of ---.');
    return undefined;
  }

  // Blank lines stand in for what comes before, so that YAML's line numbers are the file's.
  const source = '\n'.repeat(opening + 1) + lines.slice(opening + 1, closing).join('\n');
  if (source.length > MAX_FRONT_MATTER_LENGTH) {
    fail(opening + 1, 'The front matter is over 256 KiB. Shorten it.');
    return undefined;
  }
  const yaml = readForgivingly(source);
  if (!yaml.ok) {
    for (const { line, message } of yaml.faults) fail(line, message);
    return undefined;
  }
  if (yaml.value !== null && !isJsonObject(yaml.value)) {
    fail(opening + 2, 'The front matter is not a map. Write one `key: value` on each line.');
    return undefined;
  }
  const body = lines.slice(closing + 1).join('\n');
  const front = new Entry(yaml.value ?? {}, yaml.layout, origin);
  return { front, body: body.trim(), inexact: yaml.inexact };
}

/** People write `description: Use when: …`, which is not YAML until the prose is in quotes. */
function readForgivingly(source: string): ReadYaml {
  const strict = readYaml(source);
  if (strict.ok) return strict;
  const repaired = source.replace(INLINE_VALUE, (entry, key: string, value: string) => {
    const isProse = key === 'description' || !KNOWN_KEYS.includes(key);
    if (!isProse || /^[|>&]/.test(value) || readYaml(entry).ok) return entry;
    return `${key}: '${value.trimEnd().replaceAll("'", "''")}'`;
  });
  return repaired === source ? strict : readYaml(repaired);
}
