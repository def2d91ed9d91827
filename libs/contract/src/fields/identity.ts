import semver from 'semver';
import { JOB_TOOL_NAMES, UPLOAD_TOOL_NAME } from '../job-tool-names.js';
import { quote, shorten } from '../messages.js';
import type { Entry } from '../reading/entry.js';
import { SKILL_NAME } from '../reading/syntax.js';
import { readText } from '../reading/values.js';

const MAX_VERSION_LENGTH = 64;
const MAX_DESCRIPTION_LENGTH = 4096;
const WHAT_HEADING = /^#{1,6}[ \t]+(?:what|description)[ \t]*$/im;

export function readName(entry: Entry, folder: string): string | undefined {
  const name = writtenName(entry, folder);
  if (name === undefined || ![...Object.values(JOB_TOOL_NAMES), UPLOAD_TOOL_NAME].includes(name))
    return name;
  entry.error(`cannot be ${name}, which is one of the mesh's own tools. Choose another name.`);
  return undefined;
}

function writtenName(entry: Entry, folder: string): string | undefined {
  const name = readText(entry, SKILL_NAME);
  if (name !== undefined || (entry.given && !entry.origin.tolerant)) return name;
  if (SKILL_NAME.pattern.test(folder)) return folder;
  entry.error(`is needed, as the folder's name ${quote(folder)} cannot serve. ${SKILL_NAME.cure}`);
  return undefined;
}

export function readVersion(entry: Entry): string | undefined {
  if (!entry.given) return '0.0.0';
  const written = entry.literal ?? (typeof entry.value === 'string' ? entry.value : '');
  const bare = written.trim().replace(/^v/i, '');
  const version = /^\d+(\.\d+)?$/.test(bare) ? `${bare}.0.0`.split('.', 3).join('.') : bare;
  if (version.length <= MAX_VERSION_LENGTH && semver.valid(version) === version) return version;

  const cure = version.includes('+')
    ? 'Leave out the build metadata, from the + on.'
    : 'Write a semantic version, such as 1.2.0 or 2.0.0-beta.1.';
  entry.refuse(`cannot be ${quote(entry.literal ?? entry.value ?? null)}. ${cure}`);
  return entry.origin.tolerant ? '0.0.0' : undefined;
}

/** The `description` key, or else the body's What section or first paragraph. */
export function readDescription(entry: Entry, body: string): string {
  const written = readText(entry)?.trim() ?? '';
  if (written.length > MAX_DESCRIPTION_LENGTH) {
    entry.warn(`is cut at ${MAX_DESCRIPTION_LENGTH} characters. Move the rest into the body.`);
  }
  const what = body.split(WHAT_HEADING, 2)[1] ?? '';
  const description = written || firstParagraph(what) || firstParagraph(body);
  if (description === '' && (!entry.faulty || entry.origin.tolerant)) {
    entry.error('is missing, and the body has no paragraph to serve. Say what the skill does.');
  }
  return shorten(description, MAX_DESCRIPTION_LENGTH);
}

function firstParagraph(markdown: string): string {
  const paragraph: string[] = [];
  let inCode = false;
  for (const line of markdown.split('\n').map((written) => written.trim())) {
    const isFence = /^(?:```|~~~)/.test(line);
    if (isFence) inCode = !inCode;
    if (/^(?:=+|-+)$/.test(line)) paragraph.length = 0;
    else if (!inCode && !isFence && !/^(?:$|#+(?:\s|$)|<!--)/.test(line)) paragraph.push(line);
    else if (paragraph.length > 0) break;
  }
  return paragraph.join(' ');
}
