import type { Json, JsonObject } from '#json';
import { type Reply, SEARCH_LIMITS, type SearchResult, type SkillDescription } from '#protocol';
import { outputSchemaOf, parametersOf } from '#tool-formats';
import { textAt } from './arguments.js';
import { outcomeOf, type ToolOutcome } from './outcome.js';
import { type Context, ownTool } from './own-tool.js';

export const HOW_TO_SEARCH =
  'Your abilities are skills. Find one with search_skills, read it with describe_skill, and call it with invoke_skill.';

const NAME = { type: 'string', maxLength: 64, description: 'As search_skills gave it.' };

export const SEARCH_TOOLS = [
  ownTool(
    {
      name: 'search_skills',
      description:
        'Find the skill for a request. The decision is match (use the first), clarify (put the options to the user) or none (say that you cannot do it).',
      effect: 'read',
      input_schema: parameters({
        query: {
          type: 'string',
          minLength: 1,
          maxLength: SEARCH_LIMITS.queryLength,
          description: 'One thing that the user wants done, in their words.',
        },
      }),
    },
    search,
  ),
  ownTool(
    {
      name: 'describe_skill',
      description: "Read a skill's parameters and instructions. Do this before you first call it.",
      effect: 'read',
      input_schema: parameters({ name: NAME }),
    },
    describe,
  ),
  ownTool(
    {
      name: 'invoke_skill',
      description: 'Call a skill, and get its real result.',
      effect: 'write',
      input_schema: parameters({
        name: NAME,
        arguments: {
          type: 'object',
          additionalProperties: true,
          description: 'To fit the parameters from describe_skill.',
        },
      }),
    },
    invoke,
  ),
];

async function search(
  { query }: Record<'query', string>,
  json: string,
  { client, skills, options }: Context,
): Promise<ToolOutcome> {
  const found = await client.send('search', { query, domain: skills.scope.domain }, options);
  return outcomeOf(viewed(found, briefly), json);
}

async function describe(
  { name }: Record<'name', string>,
  json: string,
  { skills }: Context,
): Promise<ToolOutcome> {
  const described = await skills.describe(name);
  if (described.ok) skills.show([described.output]);
  return outcomeOf(viewed(described, asTool), json);
}

function invoke(
  { name }: Record<'name', string>,
  json: string,
  { skills, options }: Context,
): Promise<ToolOutcome> {
  return skills.call(name, textAt(json, ['arguments']) ?? '{}', options);
}

/** The first is required. */
function parameters(properties: JsonObject): JsonObject {
  const required = Object.keys(properties).slice(0, 1);
  return { type: 'object', properties, required, additionalProperties: false };
}

function viewed<Output>(reply: Reply<Output>, view: (output: Output) => object): Reply {
  return reply.ok ? { ...reply, output: view(reply.output) as Json } : reply;
}

function briefly({ decision, message, matches, options }: SearchResult): object {
  const skills = matches.map(({ name, description, effect }) => ({ name, description, effect }));
  return { decision, message, options, matches: skills };
}

function asTool(skill: SkillDescription): object {
  const { name, description, instructions, effect, errors, examples, not_for, deprecated } = skill;
  return {
    ...{ name, description, effect, deprecated, instructions },
    parameters: parametersOf(skill.input_schema),
    output: skill.output_schema === undefined ? undefined : outputSchemaOf(skill.output_schema),
    ...{ errors, examples, not_for },
  };
}
