import type { Evidence } from '#protocol';
import { findDeclaredErrorDoubt, findDeclaredErrors } from './declared-errors.js';
import { duration, share } from './format.js';
import { findFatalError, findHealthDoubt, findHighFailureRate, floorAt } from './health.js';
import { type Finding, hold, type JudgeInput, type Judgement } from './judgement.js';
import { findLatencyDoubt, findSlowness } from './latency.js';
import { FEWEST_CALLS, findShortfall } from './shortfall.js';
import { callsIn, failuresIn, figuresOf } from './tallies.js';

const STALE_MS = 15_000;

interface Pass extends Pick<Finding, 'reason' | 'since'> {
  action: 'advance' | 'promote';
  cause: 'passed';
}

/**
 * Decides what a rollout does next. It keeps no state, and may be asked as often as one likes
 * without raising its chance of error. docs/internals/canary-judging.md explains the method.
 */
export function judge(input: JudgeInput): Judgement {
  const { evidence, step, policy } = input;
  if (!evidence) {
    return hold('no_evidence', 'The audit service is not answering, so nothing can be judged.');
  }
  const floor = floorAt(step, policy);
  const { since = evidence.step.since, ...decision } =
    findFault(input, evidence, floor) ??
    findReasonToWait(input, evidence) ??
    findDoubt(input, evidence, floor) ??
    proceed(input, evidence, floor);
  const { canary, live } = evidence.step;
  const cited = { since, until: new Date(input.now).toISOString() };
  const figures = { floor_percent: floor, canary: figuresOf(canary), live: figuresOf(live), cited };
  return { ...decision, figures };
}

/** Comes first: neither a pause nor evidence that is late shields a bad canary. */
function findFault(input: JudgeInput, evidence: Evidence, floor: number): Finding | undefined {
  return (
    findFatalError(evidence, input.policy) ??
    findHighFailureRate(evidence, floor) ??
    findDeclaredErrors(evidence) ??
    findSlowness(evidence, input.timeout_ms)
  );
}

function findReasonToWait({ now, paused }: JudgeInput, evidence: Evidence): Finding | undefined {
  const lagMs = now - Date.parse(evidence.as_of);
  if (lagMs > STALE_MS) {
    const reason = `The audit service is ${duration(lagMs)} behind, so recent calls cannot be judged.`;
    return hold('no_evidence', reason);
  }
  if (!paused) return undefined;
  return hold('paused', 'The rollout is paused. The canary is still rolled back if it turns bad.');
}

function findDoubt(input: JudgeInput, evidence: Evidence, floor: number): Finding | undefined {
  const healthDoubt = findHealthDoubt(evidence, floor);
  if (healthDoubt?.cause === 'outage') return healthDoubt;
  if (callsIn(evidence.step.canary) < FEWEST_CALLS) return findShortfall(evidence, floor);
  return (
    healthDoubt ??
    findDeclaredErrorDoubt(evidence) ??
    findLatencyDoubt(evidence, input.timeout_ms) ??
    findShortfall(evidence, floor)
  );
}

function proceed(input: JudgeInput, evidence: Evidence, floor: number): Finding | Pass {
  const { plan, step, step_started_at } = input;
  const passed =
    `The canary has shown a health of ${floor}% or better; in this step it failed ` +
    `${share(failuresIn(evidence.step.canary))}.`;
  if ('weight' in plan) {
    return hold('pinned', `${passed} Its weight is pinned at ${plan.weight}%.`);
  }
  // By the evidence's clock, so that the whole of the hold time has been seen.
  const remainingMs = step_started_at + plan.hold_ms - Date.parse(evidence.as_of);
  if (remainingMs > 0) {
    return hold('hold_time', `${passed} The step ends in ${duration(remainingMs)}.`);
  }
  const isLastStep = step >= plan.steps.length - 1;
  return { action: isLastStep ? 'promote' : 'advance', cause: 'passed', reason: passed };
}
