import semver from 'semver';
import { approverOf } from '../../approver.js';
import type { Contract, Pipeline, Step } from '../../contract.js';
import { quoteAll } from '../../messages.js';
import { Scope } from '../../pipeline/scope.js';
import type { Entry } from '../../reading/entry.js';
import { SKILL_NAME } from '../../reading/syntax.js';
import { compact, readText, required } from '../../reading/values.js';
import { type SkillReader, validInputSchema } from '../field.js';
import { readLater, record } from '../record.js';
import { boolean, listSchema, objectSchema, text, textSchema } from '../value-types.js';
import { checkMapping, readCondition } from './step-mappings.js';

const MAX_STEPS = 50;
const STEP_ID = {
  pattern: /^[A-Za-z_]\w{0,63}$/,
  cure: 'Use up to 64 letters, digits and _, starting with a letter, such as sales.',
};
const STEP = record({
  id: text(STEP_ID),
  skill: { ...text(SKILL_NAME), suggested: 'get_sales' },
  version: { schema: textSchema(), read: readRange },
  input: { schema: {}, read: readLater },
  if: { schema: { type: 'string' }, read: readLater },
  optional: boolean,
});

export const STEPS_SCHEMA = listSchema({
  anyOf: [
    STEP.schema,
    objectSchema({ parallel: { type: 'array', items: STEP.schema } }, 'parallel'),
  ],
});

interface WrittenStep {
  step: Step;
  entry: Entry;
  called?: Contract;
}

/** Reads `steps` and `result`, following what each step can know from those before it. */
export class PipelineReader {
  private readonly front: Entry;
  private readonly scope: Scope;
  private readonly written: WrittenStep[] = [];

  constructor(private readonly skill: SkillReader) {
    this.front = skill.front;
    this.scope = new Scope(validInputSchema(skill));
  }

  read(): Pipeline {
    const entry = required(this.front.get('steps'), 'steps: [{ skill: get_sales }]');
    const count = entry.items().flatMap(entriesOfStage).length;
    if (entry.given && (count === 0 || count > MAX_STEPS)) {
      entry.refuse(`has ${count} steps. Write 1 to ${MAX_STEPS}.`);
    }
    const stages = entry.faulty ? [] : entry.items().map((stage) => this.readStage(stage));
    return { kind: 'steps', stages, result: this.readResult(stages.at(-1) ?? []) };
  }

  /** Checks what needs the pipeline's whole contract, and so has to wait for it. */
  checkAgainst(pipeline: Contract): void {
    const { fallback, effect, cache } = pipeline;
    if (effect === 'write' && fallback.length > 0) {
      const cure = 'Give the fallback to one of its steps.';
      this.front.get('fallback').refuse(`would stand in for writes that may be half done. ${cure}`);
    }
    if (cache?.scope === 'shared') {
      this.front
        .get('cache')
        .refuse("would skip the steps' checks of each caller. Remove `scope`.");
    }
    if (pipeline.retries > 0) {
      this.front.get('retries').warn('has no effect on a pipeline, as each step has its own.');
    }

    for (const { step, entry, called } of this.written) {
      const isCertain = step.if === undefined && !step.optional;
      const fault =
        called && (whyNotCallable(pipeline, called) ?? (isCertain && unmetNeed(pipeline, called)));
      if (fault) entry.get('skill').refuse(`names ${step.skill}, which ${fault}`);
    }
  }

  private readStage(stage: Entry): Step[] {
    const steps = entriesOfStage(stage).flatMap((entry) => this.readStep(entry) ?? []);
    for (const { step, called } of steps) this.scope.finish(step.id, called?.output_schema);
    return steps.map(({ step }) => step);
  }

  private readStep(entry: Entry): WrittenStep | undefined {
    const keys = STEP.read(required(entry, 'skill: get_sales'), this.skill);
    if (keys?.skill === undefined) return undefined;
    const { skill, id = skill.replaceAll('-', '_'), version, input, optional = false } = keys;
    if (this.written.some(({ step }) => step.id === id)) {
      entry.refuse(`has the id ${id}, as another step does. Give it an \`id\` of its own.`);
    }

    const called = this.lookUp(entry, skill, version);
    checkMapping(input, this.scope, {
      label: `the input of ${skill}`,
      schema: called?.input_schema,
    });
    const step = compact({
      id,
      skill,
      version,
      input: input.value ?? {},
      if: readCondition(keys.if, this.scope),
      optional,
    });
    this.written.push({ step, entry, called });
    return { step, entry, called };
  }

  private lookUp(entry: Entry, skill: string, version?: string): Contract | undefined {
    const found = this.skill.findSkill?.(skill, version);
    if (!found || 'name' in found) return found;
    const which = version === undefined ? skill : `${skill} ${version}`;
    const cure = found.meant
      ? `Did you mean ${found.meant}?`
      : 'Check the name, or publish it first.';
    const message = `names ${which}, which was not found. ${cure}`;
    if (found.mayBePublishedLater) entry.get('skill').warn(message);
    else entry.get('skill').refuse(message);
    return undefined;
  }

  private readResult([last, ...beside]: Step[]): Pipeline['result'] {
    const entry = this.front.get('result');
    if (entry.given) {
      const target = { label: '`output_schema`', schema: this.skill.get('output_schema') };
      // With no steps to see, every reference would be a further complaint.
      if (last) checkMapping(entry, this.scope, target);
      return entry.value ?? null;
    }
    if (last && (beside.length > 0 || last.if !== undefined || last.optional)) {
      entry.refuse('is missing, and the last step is parallel or may not run. Say what to return.');
    }
    return `{{ steps.${last?.id ?? ''} }}`;
  }
}

function entriesOfStage(entry: Entry): Entry[] {
  return entry.keys.join() === 'parallel' ? entry.get('parallel').items() : [entry];
}

function readRange(entry: Entry): string | undefined {
  const range = readText(entry);
  if (range === undefined || semver.validRange(range) !== null) return range;
  entry.refuse('is not a version. Write one such as 1.2.0, or a range such as ^1.2.');
  return undefined;
}

function whyNotCallable(pipeline: Contract, called: Contract): string | undefined {
  if (called.effect === 'write' && pipeline.effect === 'read') {
    return 'writes. Give the pipeline `effect: write`.';
  }
  const approver = approverOf(called);
  if (approver === 'operator') {
    return "needs an operator's approval of its exact input. Let the agent call it by itself.";
  }
  if (approver && !approverOf(pipeline)) {
    return "needs the user's confirmation. Give the pipeline `approval: user`.";
  }
  return undefined;
}

/** Otherwise the pipeline would be offered to callers for whom it is bound to fail. */
function unmetNeed(pipeline: Contract, called: Contract): string | undefined {
  const lacking = called.permissions.filter((each) => !pipeline.permissions.includes(each));
  if (lacking.length > 0)
    return `needs ${quoteAll(lacking)}. Add that to the pipeline's \`permissions\`.`;
  if (called.requires_user && !pipeline.requires_user) {
    return 'acts for an end user. Give the pipeline `requires_user: true`.';
  }
  return undefined;
}
