import { KINDS, shorten } from '#contract';
import type { Deprecation, SkillDescription, ToolDefinitions, ToolFormat } from '#protocol';
import { parametersOf } from './parameters.js';
import { GEMINI } from './schema/subsets.js';

/** What a tool is made from. A skill's description is one. */
export type ToolSource = Pick<
  SkillDescription,
  'name' | 'description' | 'effect' | 'input_schema'
> &
  Partial<
    Pick<
      SkillDescription,
      | 'instructions'
      | 'not_for'
      | 'deprecated'
      | 'kind'
      | 'mode'
      | 'output_schema'
      | 'idempotent'
      | 'annotations'
    >
  >;

/** Azure's OpenAI service refuses more. */
const OPENAI_DESCRIPTION_LENGTH = 1024;
const DESCRIPTION_LENGTH = 4096;

/** Gemini refuses a whole request if a tool's name starts with a digit. No skill's name has a dot. */
const GEMINI_PREFIX = 'skill.';

const OPENAI_MAX_TOOLS = 128;

const JOB_NOTICE =
  'This is a job, and may take long. If it is still running, you get its id in place of the result.';

const WRITERS: { [Format in ToolFormat]: (skill: ToolSource) => ToolDefinitions[Format] } = {
  openai: (skill) => ({ type: 'function', function: openAiFunction(skill) }),
  // Strict mode would have the model fill in every optional field, and the mesh never coerces a null.
  'openai-responses': (skill) => ({ type: 'function', ...openAiFunction(skill), strict: false }),
  anthropic: (skill) => ({
    name: skill.name,
    description: toolDescription(skill),
    input_schema: parametersOf(skill.input_schema),
  }),
  gemini: (skill) => ({
    name: skill.name.replace(/^\d/, `${GEMINI_PREFIX}$&`),
    description: toolDescription(skill),
    parametersJsonSchema: parametersOf(skill.input_schema, GEMINI),
  }),
  bedrock: (skill) => ({
    toolSpec: {
      name: skill.name,
      description: toolDescription(skill),
      inputSchema: { json: parametersOf(skill.input_schema) },
    },
  }),
};

export function toolDefinition<Format extends ToolFormat>(
  skill: ToolSource,
  format: Format,
): ToolDefinitions[Format] {
  return WRITERS[format](skill);
}

export function skillNameOfGeminiTool(name: string): string {
  return name.startsWith(GEMINI_PREFIX) ? name.slice(GEMINI_PREFIX.length) : name;
}

/** With no format, the tools may go to any provider. */
export function toolLimitWarning(count: number, format?: ToolFormat): string | undefined {
  if (count <= OPENAI_MAX_TOOLS || (format ?? 'openai') !== 'openai') return undefined;
  return `OpenAI takes ${OPENAI_MAX_TOOLS} tools in a request, and these are ${count}.`;
}

/** The description, then each further part that fits whole: half an instruction could mislead. */
export function toolDescription(skill: ToolSource, limit = DESCRIPTION_LENGTH): string {
  const { description, deprecated, not_for = [], instructions = '', kind, mode } = skill;
  const extras = [
    deprecated ? deprecationNotice(deprecated) : '',
    mode === 'job' ? JOB_NOTICE : '',
    not_for.length > 0 ? `Not for: ${not_for.map((text) => JSON.stringify(text)).join(', ')}` : '',
    kind === undefined || KINDS[kind].executable
      ? withoutOpening(instructions.trim(), description)
      : 'Call it to read the instructions.',
  ];
  return extras
    .filter(Boolean)
    .reduce(
      (text, extra) => (text.length + extra.length + 2 <= limit ? `${text}\n\n${extra}` : text),
      shorten(description, limit),
    );
}

export function deprecationNotice({ replacement, retire_on }: Deprecation): string {
  const parts = [
    replacement && `Use ${replacement} instead.`,
    retire_on && `It is retired on ${retire_on}.`,
  ];
  return ['This skill is deprecated.', ...parts].filter(Boolean).join(' ');
}

/** A contract with no description of its own takes the body's first paragraph. */
function withoutOpening(body: string, description: string): string {
  return body.startsWith(description) ? body.slice(description.length).trim() : body;
}

function openAiFunction(skill: ToolSource): ToolDefinitions['openai']['function'] {
  return {
    name: skill.name,
    description: toolDescription(skill, OPENAI_DESCRIPTION_LENGTH),
    parameters: parametersOf(skill.input_schema),
  };
}
