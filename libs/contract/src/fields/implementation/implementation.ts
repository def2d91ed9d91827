import { both, type Versions } from '../../compare/difference.js';
import type { Contract, Implementation } from '../../contract.js';
import { traitsOf } from '../../kinds.js';
import { stepSkillsOf } from '../../pipeline/called-skills.js';
import { type Fields, gains, type SkillReader } from '../field.js';
import { IMPLEMENTATION_KEYS } from '../key-groups.js';
import { HTTP, readHttp } from './http.js';
import { MCP, readMcp } from './mcp.js';
import { STEPS_SCHEMA } from './step-keys.js';
import { PipelineReader } from './steps.js';

/** It also reads a template, which may have `${VARIABLE}` in place of its origin. */
const ORIGIN = /^[^/]*(?:\/\/[^/?#]*)?/;

export const IMPLEMENTATION: Fields['implementation'] = {
  keys: {
    http: { description: 'The [HTTP endpoint](http-skills.md) to call.', schema: HTTP.schema },
    mcp: { description: 'The [MCP tool](mcp-skills.md) to call.', schema: MCP.schema },
    steps: { description: 'The steps of a [pipeline](pipelines.md).', schema: STEPS_SCHEMA },
    result: {
      description: "A pipeline's output, which may hold `{{ expressions }}`.",
      defaultText: "the last step's output",
      schema: {},
    },
  },
  read: (_, skill) => readImplementation(skill),
  change: {
    area: 'behaviour',
    quiet: true,
    breaks: changedAnswer,
    weakens: ['destination', gains(destinationsOf)],
  },
};

export function pipelineReaderOf(skill: SkillReader): PipelineReader | undefined {
  return skill.front.keys.includes('steps') ? new PipelineReader(skill) : undefined;
}

function readImplementation(skill: SkillReader): Implementation {
  const { front, handlers } = skill;
  const steps = skill.once(pipelineReaderOf);
  const blocks = IMPLEMENTATION_KEYS.filter((key) => front.keys.includes(key));
  const ways = [...handlers.map(({ entry }) => entry), ...blocks.map((key) => `\`${key}:\``)];
  if (ways.length > 1) {
    const message = `gives the skill more than one implementation: ${ways.join(' and ')}. Keep one.`;
    (blocks[0] ? front.get(blocks[0]) : front).error(message);
  }
  if (steps) return steps.read();
  if (front.get('result').given) front.get('result').refuse('is only for a skill with `steps:`.');
  if (blocks.includes('http')) return readHttp(front.get('http'), skill);
  if (blocks.includes('mcp')) return readMcp(front.get('mcp'), skill);
  if (handlers[0]) return { ...handlers[0] };

  if (!front.origin.tolerant) {
    front.warn(
      'has a schema but nothing to run, so a call returns its instructions. Add handler.ts, run.py or `http:`.',
    );
  }
  return { kind: 'instructions' };
}

function changedAnswer(contracts: Versions<Contract>): string | false {
  const { before, after } = both(contracts, (contract) => traitsOf(contract).executable);
  const answer = after ? 'a result in place of instructions' : 'instructions in place of a result';
  return before !== after && `callers will get ${answer}`;
}

/** The servers and skills to which a call's input or the skill's secrets are sent. */
function destinationsOf(contract: Contract): string[] {
  const { implementation } = contract;
  const originOf = (url: string): string => ORIGIN.exec(url)?.[0] ?? url;
  switch (implementation.kind) {
    case 'http':
      return [implementation.url, implementation.oauth?.token_url ?? []].flat().map(originOf);
    case 'mcp':
      return ['server' in implementation ? implementation.server : originOf(implementation.url)];
    default:
      return stepSkillsOf(contract);
  }
}
