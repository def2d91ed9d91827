import { compileOutput } from '#contract';
import { diffJson, pointerTo } from '#json';
import type { ErrorBody, Reply } from '#protocol';
import { differences, describeValue } from './differences.js';
import type { Expectation } from './test-case.js';

const MAX_DIFFERENCES = 10;

/** What is wrong with a reply. A degraded answer is wrong unless it was expected. */
export function checkReply(expect: Expectation, reply: Reply): string[] {
  const { attempts = 0, degraded = false } = reply.meta;
  const failures = checkOutcome(expect, reply);
  if (failures.length === 0 && degraded !== (expect.degraded ?? false)) {
    failures.push(
      `Expected a ${degraded ? 'full' : 'degraded'} answer, but got ${describeReply(reply)}`,
    );
  }
  if (expect.attempts !== undefined && attempts !== expect.attempts) {
    failures.push(`The number of attempts is ${attempts}, not ${expect.attempts}.`);
  }
  return failures;
}

function checkOutcome(expect: Expectation, reply: Reply): string[] {
  const code = reply.ok ? undefined : reply.error.code;
  if (code !== undefined && expect.orErrors?.includes(code)) return [];
  const isAnyError = expect.error === undefined && expectsUndoing(expect);
  if (isAnyError ? reply.ok : code !== expect.error) {
    const expected = expect.error ?? (isAnyError ? 'an error' : 'an output');
    return [`Expected ${expected}, but got ${describeReply(reply)}`];
  }
  if (!reply.ok && expectsUndoing(expect)) return checkUndoing(expect, reply.error);
  if (!reply.ok) {
    const { invalidPath } = expect;
    const isNamed =
      invalidPath === undefined || reply.error.details?.some(({ path }) => path === invalidPath);
    return isNamed ? [] : [`The refusal does not name ${invalidPath}: ${reply.error.message}`];
  }

  const unlike = expect.output === undefined ? [] : differences(expect.output, reply.output);
  const unfit = compileOutput(expect.fallbackFor?.output_schema)(reply.output);
  return [
    ...unlike.map(({ path, before: expected, after: actual }) => {
      return `${pointerTo(path) || 'The output'} is ${describeValue(actual)}, not ${describeValue(expected)}.`;
    }),
    ...unfit.map(({ path, message }) => {
      return `For ${expect.fallbackFor?.name ?? ''}, ${path || 'its output'} ${message}.`;
    }),
  ].slice(0, MAX_DIFFERENCES);
}

export function expectsUndoing({ undone, not_undone }: Expectation): boolean {
  return undone !== undefined || not_undone !== undefined;
}

function checkUndoing({ undone = [], not_undone = [] }: Expectation, error: ErrorBody): string[] {
  const isSame = (expected: string[], actual: string[] = []): boolean =>
    expected.toSorted().join() === actual.toSorted().join();
  const left = error.not_undone?.map(({ step }) => step);
  if (isSame(undone, error.undone) && isSame(not_undone, left)) return [];
  return [
    `Expected ${namesOf(undone)} to be undone, and ${namesOf(not_undone)} to keep its effect.`,
    ...describeUndoing(error),
  ];
}

export function describeUndoing({ undone = [], not_undone = [] }: ErrorBody): string[] {
  const left = not_undone.map(({ step, reason }) => `Not undone: ${step} (${reason}).`);
  return [`Undone: ${namesOf(undone)}.`, ...left];
}

function namesOf(steps: string[]): string {
  return steps.join(', ') || 'nothing';
}

/** How the reply to a repeated call differs from the first. Each call's files have new ids. */
export function checkRepeat(first: Reply, later: Reply, run: number): string[] {
  const [before, after] = [first, later].map((reply) =>
    reply.ok ? reply.output : reply.error.code,
  );
  return [...diffJson(before, after, { wholeLists: true })]
    .filter(({ path }) => path.at(-1) !== 'attachment_id')
    .sort((a, b) => Number(a.isAddedField) - Number(b.isAddedField))
    .slice(0, MAX_DIFFERENCES)
    .map(({ path, before: expected, after: actual }) => {
      const subject = pointerTo(path) || 'The answer';
      return `${subject} differs for the same input: ${describeValue(expected)} at first, ${describeValue(actual)} in run ${run}.`;
    });
}

export function describeReply(reply: Reply): string {
  const { attempts = 0, fallback } = reply.meta;
  const after = attempts > 1 ? ` after ${attempts} attempts` : '';
  if (!reply.ok) {
    const { code, retryable, message } = reply.error;
    return `${code}${retryable ? ' (retryable)' : ''}${after}: ${message}`;
  }
  if (!fallback) return `the output ${describeValue(reply.output)}${after}.`;
  const source = fallback.skill ?? `its fallback ${fallback.kind}`;
  return `the degraded output ${describeValue(reply.output)} from ${source}, for ${fallback.reason}${after}.`;
}
