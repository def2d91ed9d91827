import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { SkillCall, Step } from '#contract';
import { Mask } from '#masking';
import type { ValidCall } from '../call/call.js';
import { emptyAnswer, refusal } from '../call/outcome.js';
import { Payload } from '../payload.js';
import type { RunRecord, StepRecord } from '../runs/run-record.js';
import { newRunRecord, Run } from '../runs/run.js';
import { PipelineRun } from './pipeline-run.js';
import { planOf } from './plan.js';
import { failedStep, type Stop } from './step-failure.js';
import type { StepRunner, UndoPreview } from './step-runner.js';

const call = {
  input: { items: ['a', 'b', 'c'], order: 7 },
  mask: new Mask(),
  skill: { contract: { errors: {} } },
} as unknown as ValidCall;

/** Takes the pipeline through as many passes as it needs, with its record stored between them. */
async function finish(
  stages: Step[][],
  fails: (id: string) => boolean,
  waits: Iterator<boolean, undefined>,
) {
  const plan = planOf({ kind: 'steps', stages, result: '{{ steps }}' });
  const calls: [string, SkillCall, UndoPreview | undefined][] = [];
  let stored = JSON.stringify(newRunRecord('run'));
  let stop: Stop | undefined;
  for (;;) {
    const run = new Run(JSON.parse(stored) as RunRecord);
    const steps: StepRunner = {
      get stop() {
        return stop;
      },
      mayGoOn: () => stop === undefined,
      fail(reason, step, end) {
        stop ??= reason;
        if (step && end && !end.outcome.ok) run.finish(step, failedStep(end.outcome, true));
      },
      call({ id }: StepRecord, target, undo) {
        if (waits.next().value)
          return Promise.resolve({ for: 'retry', reason: '', since: 0, until: 0 });
        calls.push([id, target, undo]);
        const answer = { ...emptyAnswer(), output: new Payload({ by: id }) };
        return Promise.resolve({
          outcome: fails(id) ? refusal('FORBIDDEN', 'No.') : answer,
          isWrite: true,
        });
      },
      pause: () => Promise.reject(new Error('No step pauses.')),
    };
    const end = await new PipelineRun(call, run, steps, 1_000_000).through(plan);
    if (!('until' in end)) return { end, calls, steps: run.record.steps };
    stored = JSON.stringify(run.record);
  }
}

const stagesArbitrary = fc
  .array(
    fc.array(
      fc.record({
        optional: fc.boolean(),
        for_each: fc.constantFrom(undefined, 'input.items'),
        max_parallel: fc.constantFrom(undefined, 2),
        if: fc.constantFrom(undefined, "item != 'b'", 'steps.s0_0'),
      }),
      { minLength: 1, maxLength: 3 },
    ),
    { minLength: 1, maxLength: 4 },
  )
  .map((stages) =>
    stages.map((stage, row) =>
      stage.map((keys, column): Step => ({
        ...keys,
        id: `s${row}_${column}`,
        skill: 'work',
        input: { seen: '{{ steps.s0_0 }}' },
      })),
    ),
  );

const waitsArbitrary = fc.array(fc.boolean(), { maxLength: 30 });

test('waiting changes neither the calls of a pipeline nor its result', async () => {
  const property = fc.asyncProperty(stagesArbitrary, waitsArbitrary, async (stages, waits) => {
    const straight = await finish(stages, () => false, [].values());
    const broken = await finish(stages, () => false, waits.values());
    expect(broken.end).toEqual(straight.end);
    expect(broken.calls.toSorted()).toEqual(straight.calls.toSorted());
  });
  await fc.assert(property, { seed: 1, numRuns: 200 });
});

test('after a failure, every step that has begun is ended, and none is called twice', async () => {
  const property = fc.asyncProperty(
    stagesArbitrary,
    waitsArbitrary,
    fc.func(fc.boolean()),
    async (stages, waits, fails) => {
      const { end, calls, steps } = await finish(stages, (id) => fails(id), waits.values());
      expect(new Set(calls.map(([id]) => id)).size).toBe(calls.length);
      expect(steps.filter(({ ended_at }) => ended_at === undefined)).toEqual([]);
      expect('failed' in end).toBe(
        steps.some(({ state, degraded }) => state === 'failed' && !degraded),
      );
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 200 });
});

test.each([
  [
    { order: '{{ input.order }}', ref: 'R-{{ output.by }}' },
    { order: 7 },
    ['ref'],
    { order: 7, ref: 'R-only' },
  ],
  [{ order: '{{ input.order || output.by }}' }, { order: 7 }, [], { order: 7 }],
  [{ size: '{{ length(output.by) }}' }, {}, ['size'], { size: 4 }],
  ['{{ output }}', {}, ['*'], { by: 'only' }],
])(
  'the undo %j is checked without what depends on the output',
  async (input, known, unknownFields, whole) => {
    const step: Step = {
      id: 'only',
      skill: 'work',
      input: {},
      optional: false,
      undo: { skill: 'undo', input },
    };
    const { calls, steps } = await finish([[step]], () => false, [].values());
    expect(calls[0]?.[2]).toEqual({ skill: 'undo', input: known, unknownFields });
    expect(steps[0]?.undo).toEqual({ skill: 'undo', input: whole });
  },
);
