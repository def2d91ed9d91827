import {
  attachmentsIn,
  compileAttachmentMapper,
  compileInput,
  type Contract,
  outlineOf,
  stepsOf,
  type Stub,
  type WrittenCase,
} from '#contract';
import type { Json } from '#json';
import { type Fault, INJECTED_FAULTS } from '../faults/index.js';
import { sampleOf } from '../samples.js';
import { expectsUndoing } from './check-reply.js';
import { deriveInputs } from './derive-inputs.js';
import { type Footprint, footprintOf } from './footprint.js';
import { type CaseResult, resultOf } from './results.js';
import type { CaseLabel, TestCase } from './test-case.js';

export interface PlanOptions {
  allowWrites?: boolean;
  offline?: boolean;
  /** The variable that must be set to reach a connection's real upstream, if it is not. */
  missingToken?: (connection: string) => string | undefined;
  faults: readonly Fault[];
}

/** A case to run, or the result of one that is skipped. */
export type PlannedCase = TestCase | CaseResult;

type CaseDraft = Omit<TestCase, 'skill' | 'version' | 'called'> & { called?: Contract };

/** Decides which cases a skill has, and which of them may reach the real world. */
export class Planner {
  constructor(
    private readonly contract: Contract,
    private readonly written: WrittenCase[],
    private readonly all: Contract[],
    private readonly options: PlanOptions,
  ) {}

  plan(): PlannedCase[] {
    const base = this.baseCase();
    const stated = [...this.examples(), ...this.cases()];
    if (!base) {
      const why = 'No valid input could be made up. Add an example with an `input`.';
      return [...stated, this.skipped({ kind: 'boundary', name: 'derived cases' }, why)];
    }
    const faults = [...this.faults(base), ...this.failedSteps(base)];
    return [...stated, ...this.derived(base), ...this.fallbacks(base), ...faults];
  }

  private examples(): PlannedCase[] {
    const { examples, probe } = this.contract;
    const drafts = examples.flatMap(({ say, input, output }, index): CaseDraft[] => {
      const name = say ?? `example ${index + 1}`;
      return input === undefined ? [] : [{ kind: 'example', name, input, expect: { output } }];
    });
    if (probe) {
      drafts.push({
        kind: 'probe',
        name: 'its probe',
        input: probe.input,
        expect: { error: probe.error },
      });
    }
    return drafts.map((draft) => this.schedule(draft));
  }

  private cases(): PlannedCase[] {
    return this.written.map(({ name, input, user, upstream, fail, expect }) =>
      this.schedule({ kind: 'case', name, input, user, stubs: upstream, fail, expect }),
    );
  }

  /** What the other cases vary. One with stubs is best, as those then need no real upstream. */
  private baseCase(): Pick<CaseDraft, 'input' | 'user' | 'stubs'> | undefined {
    const { examples, input_schema } = this.contract;
    const succeeding = this.written.filter(
      ({ fail, expect }) => !fail && !expect.error && !expect.degraded && !expectsUndoing(expect),
    );
    const stubbed = succeeding.find(({ upstream }) => upstream);
    if (stubbed?.upstream) {
      return { input: stubbed.input, user: stubbed.user, stubs: loosened(stubbed.upstream) };
    }
    const withFiles = succeeding.filter(({ input }) => this.attachmentIdsIn(input).length > 0);
    const inputs = [...withFiles, ...examples, ...succeeding].map(({ input }) => input);
    const check = compileInput(input_schema);
    const input = [...inputs, sampleOf(outlineOf(input_schema))].find(
      (each): each is Json => each !== undefined && check(each).ok,
    );
    return input === undefined ? undefined : { input };
  }

  private derived(base: Pick<CaseDraft, 'input' | 'user' | 'stubs'>): PlannedCase[] {
    const { input_schema, errors, examples } = this.contract;
    const isBaseTried =
      this.written.length > 0 || examples.some(({ input }) => input !== undefined);
    const inputs = deriveInputs(input_schema, base.input);
    if (!isBaseTried) inputs.unshift({ name: 'a made-up input', input: base.input });

    const orErrors = Object.keys(errors);
    return inputs.map(({ name, input, invalidPath }) => {
      if (invalidPath === undefined) {
        return this.schedule({ ...base, kind: 'boundary', name, input, expect: { orErrors } });
      }
      const expect = { error: 'INVALID_INPUT', invalidPath };
      return this.schedule({ kind: 'refusal', name, input, user: base.user, expect });
    });
  }

  /** A fallback value was checked against the output schema when the skill was loaded. */
  private fallbacks({ input, user }: Pick<CaseDraft, 'input' | 'user'>): PlannedCase[] {
    const skills = this.contract.fallback.filter((each) => each.kind === 'skill');
    return skills.map(({ skill }) => {
      const label = { kind: 'fallback', name: `${skill} can answer in its place` } as const;
      const called = this.all.findLast(({ name }) => name === skill);
      if (!called) return this.skipped(label, `${skill} is not in this folder.`);
      const expect = { fallbackFor: this.contract, orErrors: Object.keys(called.errors) };
      return this.schedule({ ...label, called, input, user, expect });
    });
  }

  private faults({ input, user }: Pick<CaseDraft, 'input' | 'user'>): PlannedCase[] {
    if (!footprintOf(this.contract, this.all).hasUpstream) return [];
    const faults = this.options.faults.filter((fault) => fault !== 'steps');
    return faults.map((fault) => {
      const { name, stub } = INJECTED_FAULTS[fault];
      return this.schedule({ kind: 'fault', name, input, user, stubs: [stub] });
    });
  }

  private failedSteps(base: Pick<CaseDraft, 'input' | 'user' | 'stubs'>): PlannedCase[] {
    if (!this.options.faults.includes('steps') || this.contract.effect === 'read') return [];
    return stepsOf(this.contract).flatMap((step) => {
      if ('sleep_ms' in step) return [];
      const name = `the step ${step.id} ${'approve' in step ? 'is denied' : 'fails'}`;
      return this.schedule({ ...base, kind: 'fault', name, fail: { step: step.id } });
    });
  }

  private schedule({ called = this.contract, ...draft }: CaseDraft): PlannedCase {
    const { name: skill, version } = this.contract;
    const testCase = { ...draft, skill, version, called };
    const ids = draft.kind === 'case' ? [] : this.attachmentIdsIn(draft.input);
    if (ids.some((id) => !this.namedFiles().includes(id))) {
      return resultOf(testCase, 'skipped', ['It needs a file. Name one in a case in tests/.']);
    }
    // It never gets as far as the skill.
    if (draft.expect?.error === 'INVALID_INPUT') return { ...testCase, stubs: [] };

    const footprint = footprintOf(called, this.all);
    const reason = this.reasonToSkip(testCase, footprint);
    if (reason) return resultOf(testCase, 'skipped', [reason]);
    const needsRealNetwork =
      footprint.hasUpstream || (footprint.needsSettings && !this.options.offline);
    return { ...testCase, stubs: draft.stubs ?? (needsRealNetwork ? undefined : []) };
  }

  private reasonToSkip(
    { called, kind, stubs }: TestCase,
    footprint: Footprint,
  ): string | undefined {
    const { allowWrites, offline, missingToken } = this.options;
    if (stubs && !footprint.isStubbable) return 'It connects by itself, so no stub can answer it.';
    const isLive = !stubs && footprint.hasUpstream;
    if (called.effect === 'write' && (isLive || footprint.writesFiles)) {
      const isAuthors = ['example', 'case', 'probe'].includes(kind);
      if (!isAuthors) return 'It would really write, with input that nobody chose for that.';
      if (!allowWrites) return 'It would really write. Stub it in tests/, or add --allow-writes.';
    }
    if (!isLive) return undefined;
    if (offline) return 'It needs its real upstream.';
    const [variable] = footprint.connections.flatMap((name) => missingToken?.(name) ?? []);
    return (
      variable && `It needs a real account. Stub it in tests/, or set ${variable} to your token.`
    );
  }

  private namedFiles(): string[] {
    return this.written.flatMap(({ input }) => this.attachmentIdsIn(input));
  }

  private attachmentIdsIn(input: Json): string[] {
    const mapper = compileAttachmentMapper(this.contract.input_schema);
    return attachmentsIn(mapper, input).map(({ id }) => id);
  }

  private skipped(label: Pick<CaseLabel, 'kind' | 'name'>, why: string): CaseResult {
    const { name: skill, version } = this.contract;
    return resultOf({ ...label, skill, version }, 'skipped', [why]);
  }
}

/** Other input makes another request, which the same stubs should answer if that is unambiguous. */
function loosened(stubs: Stub[]): Stub[] {
  return stubs.map(({ sent, path, ...stub }) => (stubs.length === 1 ? stub : { ...stub, path }));
}
