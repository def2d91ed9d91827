import { compileOutput } from '#contract';
import type { Reply } from '#protocol';
import type { Wish } from './case.js';
import { differences, shown } from './differences.js';

const MAX_DIFFERENCES = 10;

/** How a reply falls short of a wish. A degraded answer does, unless it was wished for. */
export function faultsOf(wish: Wish, reply: Reply): string[] {
  const { attempts = 0, degraded = false } = reply.meta;
  const faults = outcomeFaults(wish, reply);
  if (faults.length === 0 && degraded !== (wish.degraded ?? false)) {
    faults.push(
      `Expected a ${degraded ? 'full' : 'degraded'} answer, but got ${describeReply(reply)}`,
    );
  }
  if (wish.attempts !== undefined && attempts !== wish.attempts) {
    faults.push(`The number of attempts is ${attempts}, not ${wish.attempts}.`);
  }
  return faults;
}

function outcomeFaults(wish: Wish, reply: Reply): string[] {
  const code = reply.ok ? undefined : reply.error.code;
  if (code !== undefined && wish.orErrors?.includes(code)) return [];
  if (code !== wish.error) {
    return [`Expected ${wish.error ?? 'an output'}, but got ${describeReply(reply)}`];
  }
  if (!reply.ok) {
    const { blames } = wish;
    const isNamed =
      blames === undefined || reply.error.details?.some(({ path }) => path === blames);
    return isNamed ? [] : [`The refusal does not name ${blames}: ${reply.error.message}`];
  }

  const unlike = wish.output === undefined ? [] : differences(wish.output, reply.output);
  const unfit = compileOutput(wish.standsInFor?.output_schema)(reply.output);
  return [
    ...unlike.map(({ path, expected, actual }) => {
      return `${path || 'The output'} is ${shown(actual)}, not ${shown(expected)}.`;
    }),
    ...unfit.map(({ path, message }) => {
      return `For ${wish.standsInFor?.name ?? ''}, ${path || 'its output'} ${message}.`;
    }),
  ].slice(0, MAX_DIFFERENCES);
}

/** How the reply to a repeated call differs from the first. */
export function driftBetween(first: Reply, later: Reply, run: number): string[] {
  const [before, after] = [first, later].map((reply) =>
    reply.ok ? reply.output : reply.error.code,
  );
  const added = differences(after, before).filter(({ actual }) => actual === undefined);
  return [
    ...differences(before, after),
    ...added.map(({ path, expected }) => ({ path, expected: undefined, actual: expected })),
  ]
    .slice(0, MAX_DIFFERENCES)
    .map(({ path, expected, actual }) => {
      const subject = path || 'The answer';
      return `${subject} differs for the same input: ${shown(expected)} at first, ${shown(actual)} in run ${run}.`;
    });
}

export function describeReply(reply: Reply): string {
  const { attempts = 0, fallback } = reply.meta;
  const after = attempts > 1 ? ` after ${attempts} attempts` : '';
  if (!reply.ok) {
    const { code, retryable, message } = reply.error;
    return `${code}${retryable ? ' (retryable)' : ''}${after}: ${message}`;
  }
  if (!fallback) return `the output ${shown(reply.output)}${after}.`;
  const source = fallback.skill ?? `its fallback ${fallback.kind}`;
  return `the degraded output ${shown(reply.output)} from ${source}, for ${fallback.reason}${after}.`;
}
