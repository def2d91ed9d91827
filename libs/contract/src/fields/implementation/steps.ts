import type {
  ApproveStep,
  CallStep,
  Contract,
  Pipeline,
  SkillCall,
  SleepStep,
  Step,
} from '../../contract.js';
import { SchemaCursor } from '../../pipeline/schema-cursor.js';
import { Scope } from '../../pipeline/scope.js';
import type { Entry } from '../../reading/entry.js';
import { compact, required } from '../../reading/values.js';
import { type SkillReader, validInputSchema } from '../field.js';
import { type Callee, checkCallee } from './step-callees.js';
import { APPROVE_STEP, CALL_STEP, SLEEP_STEP, UNDO } from './step-keys.js';
import { checkMapping, readCondition, readForEach, readSummary } from './step-mappings.js';

const MAX_STEPS = 50;
const APPROVAL_EXPIRES_MS = 86_400_000;
/** The keys that make a step wait in place of calling a skill. */
const WAITS = ['approve', 'sleep'];

interface WrittenStep {
  step: Step;
  /** What later steps can read of it. A step that only waits has no output. */
  output?: SchemaCursor;
}

interface WrittenCall {
  call: SkillCall;
  /** The skill's name as it is written. */
  entry: Entry;
  called?: Contract;
}

/** Reads `steps` and `result`, following what each step can know from those before it. */
export class PipelineReader {
  private readonly front: Entry;
  private readonly scope: Scope;
  private readonly ids = new Set<string>();
  private readonly callees: Callee[] = [];
  private readonly waits: Entry[] = [];

  constructor(private readonly skill: SkillReader) {
    this.front = skill.front;
    this.scope = Scope.of(validInputSchema(skill));
  }

  read(): Pipeline {
    const entry = required(this.front.get('steps'), 'steps: [{ skill: get_sales }]');
    const count = entry.items().flatMap(entriesOfStage).length;
    if (entry.given && (count === 0 || count > MAX_STEPS)) {
      entry.refuse(`has ${count} steps. Write 1 to ${MAX_STEPS}.`);
    }
    const stages = entry.faulty ? [] : entry.items().map((stage) => this.readStage(stage));
    return { kind: 'steps', stages, result: this.readResult(stages) };
  }

  /** Checks what needs the pipeline's whole contract, and so has to wait for it. */
  checkAgainst(pipeline: Contract): void {
    const { fallback, effect, cache, mode } = pipeline;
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

    for (const entry of mode === 'job' ? [] : this.waits) {
      entry.refuse('waits, which only a job can. Give the pipeline `mode: job`.');
    }
    for (const callee of this.callees) checkCallee(pipeline, callee);
  }

  private readStage(stage: Entry): Step[] {
    const entries = entriesOfStage(stage);
    const steps = entries.flatMap((entry) => this.readStep(entry, entries.length > 1) ?? []);
    for (const { step, output } of steps) if (output) this.scope.finish(step.id, output);
    return steps.map(({ step }) => step);
  }

  private readStep(entry: Entry, isParallel: boolean): WrittenStep | undefined {
    const wait = WAITS.find((key) => entry.keys.includes(key));
    if (wait === undefined) return this.readCallStep(entry);
    if (entry.keys.includes('skill')) {
      entry.refuse(`has both \`skill\` and \`${wait}\`. Make each a step of its own.`);
      return undefined;
    }
    if (isParallel) entry.get(wait).refuse('cannot be in `parallel`. Put it before or after.');
    this.waits.push(entry.get(wait));
    const step = wait === 'approve' ? this.readApproveStep(entry) : this.readSleepStep(entry);
    return step && { step: compact(step) };
  }

  private readApproveStep(entry: Entry): ApproveStep | undefined {
    const keys = APPROVE_STEP.readKeys(entry, this.skill);
    if (keys.approve?.by === undefined) return undefined;
    const { by, expires = APPROVAL_EXPIRES_MS, summary } = keys.approve;
    return {
      id: this.claimId(entry, keys.id ?? this.freeId('approve')),
      if: readCondition(keys.if, this.scope),
      approve: { by, expires_ms: expires, summary: readSummary(summary, this.scope) ?? '' },
    };
  }

  private readSleepStep(entry: Entry): SleepStep | undefined {
    const keys = SLEEP_STEP.readKeys(entry, this.skill);
    if (keys.sleep === undefined) return undefined;
    return {
      id: this.claimId(entry, keys.id ?? this.freeId('sleep')),
      if: readCondition(keys.if, this.scope),
      sleep_ms: keys.sleep,
    };
  }

  private readCallStep(entry: Entry): WrittenStep | undefined {
    const keys = CALL_STEP.read(required(entry, 'skill: get_sales'), this.skill);
    if (keys?.skill === undefined) return undefined;
    const id = this.claimId(entry, keys.id ?? keys.skill.replaceAll('-', '_'));
    const isRepeated = keys.for_each.given;
    if (keys.max_parallel !== undefined && !isRepeated) {
      entry.get('max_parallel').refuse('is only for a step with `for_each`.');
    }

    const list = readForEach(keys.for_each, this.scope);
    const scope = isRepeated ? this.scope.withItemOf(list.path) : this.scope;
    const own = this.readCall(entry, keys.skill, keys.version, scope);
    const output = SchemaCursor.rootOf(own.called?.output_schema);
    const undo = this.readUndo(keys.undo, scope.withOutput(output));
    const step: CallStep = compact({
      id,
      ...own.call,
      if: readCondition(keys.if, scope),
      optional: keys.optional ?? false,
      for_each: list.text,
      max_parallel: keys.max_parallel,
      undo: undo?.call,
    });
    if (own.called) this.callees.push({ step, role: 'step', entry: own.entry, called: own.called });
    if (undo?.called) {
      this.callees.push({ step, role: 'undo', entry: undo.entry, called: undo.called });
    }
    return { step, output: isRepeated ? output.asList() : output };
  }

  private readUndo(entry: Entry, scope: Scope): WrittenCall | undefined {
    const keys = UNDO.read(entry, this.skill);
    return keys?.skill === undefined
      ? undefined
      : this.readCall(entry, keys.skill, keys.version, scope);
  }

  private readCall(
    entry: Entry,
    skill: string,
    version: string | undefined,
    scope: Scope,
  ): WrittenCall {
    const called = this.lookUp(entry, skill, version);
    const input = entry.get('input');
    checkMapping(input, scope, { label: `the input of ${skill}`, schema: called?.input_schema });
    const call = compact({ skill, version, input: input.value ?? {} });
    return { call, entry: entry.get('skill'), called };
  }

  private claimId(entry: Entry, id: string): string {
    if (this.ids.has(id)) {
      entry.refuse(`has the id ${id}, as another step does. Give it an \`id\` of its own.`);
    }
    this.ids.add(id);
    return id;
  }

  /** `sleep`, then `sleep_2`, and so on. */
  private freeId(name: string): string {
    let id = name;
    for (let count = 2; this.ids.has(id); count++) id = `${name}_${count}`;
    return id;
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

  private readResult(stages: Step[][]): Pipeline['result'] {
    const entry = this.front.get('result');
    const hasSteps = stages.some((stage) => stage.length > 0);
    if (entry.given) {
      const target = { label: '`output_schema`', schema: this.skill.get('output_schema') };
      // With no steps to see, every reference would be a further complaint.
      if (hasSteps) checkMapping(entry, this.scope, target);
      return entry.value ?? null;
    }
    const calls = stages.map((stage) => stage.filter((step) => 'skill' in step));
    const [last, ...beside] = calls.findLast((stage) => stage.length > 0) ?? [];
    if (last && (beside.length > 0 || last.if !== undefined || last.optional)) {
      entry.refuse('is missing, and the last step is parallel or may not run. Say what to return.');
    } else if (!last && hasSteps && !this.front.get('steps').faulty) {
      entry.refuse('is missing, and no step calls a skill. Say what to return.');
    }
    return `{{ steps.${last?.id ?? ''} }}`;
  }
}

function entriesOfStage(entry: Entry): Entry[] {
  return entry.keys.join() === 'parallel' ? entry.get('parallel').items() : [entry];
}
