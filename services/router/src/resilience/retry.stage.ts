import { Injectable } from '@nestjs/common';
import { pause } from '#service-kit';
import { isJobCall, isWrite, nextAttemptOf, timeLeft, type ValidCall } from '../call/call.js';
import { codeOf, type Failed, type Outcome, verdictOf } from '../call/outcome.js';
import { principalOf } from '../call/principal.js';
import type { Handler, Stage } from '../call/stage.js';
import { delayBeforeRetry } from './backoff.js';
import { RetryBudgets } from './retry-budget.js';

@Injectable()
export class Retry implements Stage<ValidCall> {
  private readonly budgets = new RetryBudgets();

  async handle(call: ValidCall, next: Handler<ValidCall>): Promise<Outcome> {
    const { contract, digest } = call.skill;
    const principal = principalOf(call);
    this.budgets.earn(digest, principal);

    // A job's driver does its waiting, which may be long.
    const retries = call.canFailOver || call.replayOf || isJobCall(call) ? 0 : contract.retries;
    let outcome = await attempt(call, next);
    for (let retry = 0; retry < retries && mayRetry(call, outcome); retry++) {
      const delay = delayBeforeRetry(contract, retry, outcome.error.retry_after_ms);
      if (delay === undefined || delay >= timeLeft(call)) break;
      if (!this.budgets.spend(digest, principal)) break;
      await pause(delay);
      outcome = afterRetry(call, outcome, await attempt(call, next));
    }
    return outcome;
  }
}

async function attempt(call: ValidCall, next: Handler<ValidCall>): Promise<Outcome> {
  const started = performance.now();
  const id = nextAttemptOf(call);
  const outcome = await next(call);
  if (!outcome.ok && outcome.ran === 'maybe') outcome.soleAttempt = id;
  const verdict = verdictOf(outcome);
  // An open breaker gives no verdict, as nothing was attempted.
  if (verdict === undefined) return outcome;

  call.attempts.push({
    version: call.skill.contract.version,
    outcome: codeOf(outcome),
    verdict,
    duration_ms: Math.round((performance.now() - started) * 100) / 100,
    diagnosis: outcome.ok ? undefined : outcome.diagnosis,
    logs: outcome.logs,
  });
  return outcome;
}

function mayRetry(call: ValidCall, outcome: Outcome): outcome is Failed {
  if (outcome.ok || outcome.remedy !== 'retry') return false;
  return !isWrite(call) || outcome.ran === 'no' || call.skill.contract.idempotent;
}

/** If an earlier attempt at a write may have run, a later one that did not run changes nothing. */
function afterRetry(call: ValidCall, earlier: Failed, later: Outcome): Outcome {
  if (later.ok || !isWrite(call)) return later;
  if (earlier.ran === 'no') return { ...later, unserved: earlier.unserved && later.unserved };
  if (later.ran === 'no') return { ...earlier, remedy: later.remedy };
  return { ...later, soleAttempt: undefined };
}
