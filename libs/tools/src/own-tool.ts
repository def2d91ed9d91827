import type { Skillbus } from '#client';
import { localFailure } from '#client/delivery';
import { compileInput } from '#contract';
import type { Json } from '#json';
import type { ToolSource } from '#tool-formats';
import { textAt } from './arguments.js';
import { outcomeOf, type ToolOutcome } from './outcome.js';
import type { CallOptions, SkillCaller } from './skill-caller.js';

export interface Context {
  client: Skillbus;
  skills: SkillCaller;
  options: CallOptions;
}

/** A tool that the toolbox answers itself, as it is no skill. */
export interface OwnTool {
  source: ToolSource;
  call(json: string, context: Context): Promise<ToolOutcome>;
}

/** `answer` gets only arguments that fit the tool's schema, both parsed and as they were written. */
export function ownTool<Field extends string>(
  source: ToolSource,
  answer: (fields: Record<Field, string>, json: string, context: Context) => Promise<ToolOutcome>,
): OwnTool {
  const check = compileInput(source.input_schema);
  return {
    source,
    call(json, context) {
      const given = (textAt(json, []) === undefined ? null : JSON.parse(json)) as Json;
      const checked = check(given);
      if (checked.ok) return answer(given as Record<Field, string>, json, context);
      const faults = checked.violations.map(
        ({ path, message }) => `${path || 'The arguments'} ${message}.`,
      );
      const refusal = localFailure(
        'INVALID_INPUT',
        `${faults.join(' ')} Correct it and call again.`,
      );
      return Promise.resolve(outcomeOf(refusal, json));
    },
  };
}
