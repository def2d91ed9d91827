import { compileInput, type Contract, outlineOf, type Stub, type WrittenCase } from '#contract';
import type { Json } from '#json';
import { type CaseResult, type Fault, type Label, resultOf, type TestCase } from './case.js';
import { deriveInputs } from './derive.js';
import { type Reach, reachOf } from './reach.js';
import { sampleOf } from './samples.js';

export interface PlanOptions {
  allowWrites?: boolean;
  offline?: boolean;
  faults: readonly Fault[];
}

/** A case to run, or the result of one that is skipped. */
export type Planned = TestCase | CaseResult;

type Draft = Omit<TestCase, 'skill' | 'version' | 'called'> & { called?: Contract };

const ANSWER = { status: 200, headers: {} };
const INJECTED: Record<Fault, { name: string; stub: Stub }> = {
  delay: { name: 'the upstream hangs', stub: { ...ANSWER, delay_ms: 2 ** 31 - 1 } },
  refused: { name: 'the connection is refused', stub: { ...ANSWER, fault: 'refused' } },
  dns: { name: 'the name does not resolve', stub: { ...ANSWER, fault: 'dns' } },
  503: { name: 'the upstream answers 503', stub: { ...ANSWER, status: 503 } },
};

/** Decides which cases a skill has, and which of them may reach the real world. */
export class Planner {
  constructor(
    private readonly contract: Contract,
    private readonly written: WrittenCase[],
    private readonly all: Contract[],
    private readonly options: PlanOptions,
  ) {}

  plan(): Planned[] {
    const base = this.baseCase();
    const stated = [...this.examples(), ...this.cases()];
    if (!base) {
      const why = 'No valid input could be made up. Add an example with an `input`.';
      return [...stated, this.skipped({ kind: 'boundary', name: 'derived cases' }, why)];
    }
    return [...stated, ...this.derived(base), ...this.fallbacks(base), ...this.faults(base)];
  }

  private examples(): Planned[] {
    const { examples, probe } = this.contract;
    const drafts = examples.flatMap(({ say, input, output }, index): Draft[] => {
      const name = say ?? `example ${index + 1}`;
      return input === undefined ? [] : [{ kind: 'example', name, input, wish: { output } }];
    });
    if (probe) {
      drafts.push({
        kind: 'probe',
        name: 'its probe',
        input: probe.input,
        wish: { error: probe.error },
      });
    }
    return drafts.map((draft) => this.place(draft));
  }

  private cases(): Planned[] {
    return this.written.map(({ name, input, user, upstream, expect }) =>
      this.place({ kind: 'case', name, input, user, stubs: upstream, wish: expect }),
    );
  }

  /** What the other cases vary. One with stubs is best, as those then need no real upstream. */
  private baseCase(): Pick<Draft, 'input' | 'user' | 'stubs'> | undefined {
    const { examples, input_schema } = this.contract;
    const succeeding = this.written.filter(({ expect }) => !expect.error && !expect.degraded);
    const stubbed = succeeding.find(({ upstream }) => upstream);
    if (stubbed?.upstream) {
      return { input: stubbed.input, user: stubbed.user, stubs: loosened(stubbed.upstream) };
    }
    const inputs = [...examples, ...succeeding].map(({ input }) => input);
    const check = compileInput(input_schema);
    const input = [...inputs, sampleOf(outlineOf(input_schema))].find(
      (each): each is Json => each !== undefined && check(each).ok,
    );
    return input === undefined ? undefined : { input };
  }

  private derived(base: Pick<Draft, 'input' | 'user' | 'stubs'>): Planned[] {
    const { input_schema, errors, examples } = this.contract;
    const isBaseTried =
      this.written.length > 0 || examples.some(({ input }) => input !== undefined);
    const inputs = deriveInputs(input_schema, base.input);
    if (!isBaseTried) inputs.unshift({ name: 'a made-up input', input: base.input });

    const orErrors = Object.keys(errors);
    return inputs.map(({ name, input, blames }) => {
      if (blames === undefined) {
        return this.place({ ...base, kind: 'boundary', name, input, wish: { orErrors } });
      }
      const wish = { error: 'INVALID_INPUT', blames };
      return this.place({ kind: 'refusal', name, input, user: base.user, wish });
    });
  }

  /** A fallback value has been held against the output schema already, when the skill was loaded. */
  private fallbacks({ input, user }: Pick<Draft, 'input' | 'user'>): Planned[] {
    const skills = this.contract.fallback.filter((each) => each.kind === 'skill');
    return skills.map(({ skill }) => {
      const label = { kind: 'fallback', name: `${skill} can answer in its place` } as const;
      const called = this.all.findLast(({ name }) => name === skill);
      if (!called) return this.skipped(label, `${skill} is not in this folder.`);
      const wish = { standsInFor: this.contract, orErrors: Object.keys(called.errors) };
      return this.place({ ...label, called, input, user, wish });
    });
  }

  private faults({ input, user }: Pick<Draft, 'input' | 'user'>): Planned[] {
    if (!reachOf(this.contract, this.all).hasUpstream) return [];
    return this.options.faults.map((fault) => {
      const { name, stub } = INJECTED[fault];
      return this.place({ kind: 'fault', name, input, user, stubs: [stub] });
    });
  }

  private place({ called = this.contract, ...draft }: Draft): Planned {
    const { name: skill, version } = this.contract;
    const testCase = { ...draft, skill, version, called };
    // It never gets as far as the skill.
    if (draft.wish?.error === 'INVALID_INPUT') return { ...testCase, stubs: [] };

    const reach = reachOf(called, this.all);
    const obstacle = this.obstacleTo(testCase, reach);
    if (obstacle) return resultOf(testCase, 'skipped', [obstacle]);
    const needsWorld = reach.hasUpstream || (reach.needsSettings && !this.options.offline);
    return { ...testCase, stubs: draft.stubs ?? (needsWorld ? undefined : []) };
  }

  private obstacleTo({ called, kind, stubs }: TestCase, reach: Reach): string | undefined {
    const { allowWrites, offline } = this.options;
    if (stubs && !reach.isStubbable) return 'It connects by itself, so no stub can answer it.';
    const isLive = !stubs && reach.hasUpstream;
    if (called.effect === 'write' && (isLive || reach.writesFiles)) {
      const isAuthors = ['example', 'case', 'probe'].includes(kind);
      if (!isAuthors) return 'It would really write, with input that nobody chose for that.';
      if (!allowWrites) return 'It would really write. Stub it in tests/, or add --allow-writes.';
    }
    return isLive && offline ? 'It needs its real upstream.' : undefined;
  }

  private skipped(label: Pick<Label, 'kind' | 'name'>, why: string): CaseResult {
    const { name: skill, version } = this.contract;
    return resultOf({ ...label, skill, version }, 'skipped', [why]);
  }
}

/** Other input makes another request, which the same stubs should answer if that is unambiguous. */
function loosened(stubs: Stub[]): Stub[] {
  return stubs.map(({ sent, path, ...stub }) => (stubs.length === 1 ? stub : { ...stub, path }));
}
