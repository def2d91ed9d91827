import { createHash } from 'node:crypto';
import { stringify } from 'yaml';
import { isSkillFile, KINDS, shorten } from '#contract';
import { countEach, displayText, isJsonObject, type Json, mapValues } from '#json';
import type { SkillDescription } from '#protocol';
import { CONDUCT } from './prompt.js';
import { flatten } from './schema/flatten.js';
import { COMMON, write } from './schema/subsets.js';
import { deprecationNotice } from './tools.js';

/** The limits of the Agent Skills specification. */
const MAX_LENGTH = { name: 64, description: 1024, compatibility: 500 };
const HASH_LENGTH = 8;
const NEEDS_CLI = 'Needs the skillbus command, with SKILLBUS_URL and SKILLBUS_KEY set.';
const HOW_TO_WAIT =
  'This is a job, and the command waits for its end. To wait less, add `--timeout 1m`. The error ' +
  '`JOB_RUNNING` then means that it has no result yet. Do not start it again: run ' +
  '`skillbus jobs wait ID --json` with the id in `error.job`.';

/** The nearest name that the specification allows: lower case, with single hyphens between words. */
export function agentSkillName(name: string): string {
  const words = name.replace(/([a-z\d])([A-Z])/g, '$1-$2').toLowerCase();
  return hyphenated(hyphenated(words).slice(0, MAX_LENGTH.name)) || 'skill';
}

/** A folder for each skill. Where two would share one, a name that had to change gets a suffix. */
export function agentSkillFolders(names: string[]): Map<string, string> {
  const uses = countEach(names.map(agentSkillName));
  return new Map(
    names.map((name) => {
      const folder = agentSkillName(name);
      if (folder === name || uses.get(folder) === 1) return [name, folder];
      const hash = createHash('sha256').update(name).digest('hex').slice(0, HASH_LENGTH);
      return [name, hyphenated(`${folder.slice(0, MAX_LENGTH.name - HASH_LENGTH - 1)}-${hash}`)];
    }),
  );
}

/** The files that go beside `agentSkillMarkdown`, which replaces the published SKILL.md. */
export function supportingFiles({ files = [] }: SkillDescription): string[] {
  return files.filter((path) => !isSkillFile(path));
}

/** A SKILL.md with only the specification's keys. That of a skill that runs says how to call it. */
export function agentSkillMarkdown(skill: SkillDescription, name: string): string {
  const isRun = KINDS[skill.kind].executable;
  const { license, compatibility, metadata, 'allowed-tools': tools } = skill.agent_skill ?? {};
  const matter = {
    name,
    description: frontMatterText(skill.description, MAX_LENGTH.description),
    license: frontMatterText(license),
    compatibility:
      frontMatterText(compatibility, MAX_LENGTH.compatibility) ?? (isRun ? NEEDS_CLI : undefined),
    'allowed-tools': frontMatterText(
      Array.isArray(tools) ? tools.map((tool) => frontMatterText(tool)).join(' ') : tools,
    ),
    metadata: {
      ...mapValues(isJsonObject(metadata) ? metadata : {}, (value) => frontMatterText(value)),
      'skillbus-name': frontMatterText(skill.name),
      'skillbus-version': skill.version,
    },
  };
  const body = [
    skill.deprecated ? deprecationNotice(skill.deprecated) : '',
    skill.instructions.trim(),
    ...(isRun ? howToCall(skill) : []),
  ];
  return `---\n${stringify(matter, { lineWidth: 0 })}---\n\n${body.filter(Boolean).join('\n\n')}\n`;
}

function howToCall(skill: SkillDescription): string[] {
  const { name, input_schema, output_schema, examples, errors, not_for } = skill;
  const input = examples.find((example) => example.input !== undefined)?.input ?? {};
  const declared = Object.entries(errors).map(([code, { message }]) => `- \`${code}\`: ${message}`);
  return [
    '## How to call it',
    // A quoted here-document keeps the shell from reading anything in the user's words.
    `\`\`\`sh\nskillbus invoke ${name} - --json <<'INPUT'\n${JSON.stringify(input)}\nINPUT\n\`\`\``,
    skill.mode === 'job' ? HOW_TO_WAIT : '',
    CONDUCT,
    ...section('Input', jsonBlock(write(flatten(input_schema), COMMON))),
    ...section('Output', output_schema && jsonBlock(write(flatten(output_schema), COMMON))),
    ...section('Errors', declared.join('\n')),
    ...section('Not for', not_for.map((request) => `- ${request}`).join('\n')),
  ];
}

function section(title: string, text: string | false | undefined): string[] {
  return text ? [`## ${title}`, text] : [];
}

function jsonBlock(value: Json): string {
  return `\`\`\`json\n${JSON.stringify(value, null, 2)}\n\`\`\``;
}

/** The specification's own reader ends the front matter at three hyphens, even inside a value. */
function frontMatterText(value: Json | undefined, limit = Infinity): string | undefined {
  if (value === undefined || value === null || value === '') return undefined;
  const text = displayText(value);
  return shorten(text.replace(/-{3,}/g, '—'), limit);
}

function hyphenated(text: string): string {
  return text.split(/[_-]/).filter(Boolean).join('-');
}
