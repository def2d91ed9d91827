import { Injectable } from '@nestjs/common';
import type { RateScope } from '#contract';
import { RateLimiter } from '../../resilience/rate-limiter.js';
import type { Quota } from '../../resilience/sliding-windows.js';
import type { ValidCall } from '../call.js';
import { type Outcome, refusal } from '../outcome.js';
import type { Handler, Stage } from '../stage.js';
import { isCovered } from './require-approval.js';

const WHOSE: Record<RateScope, string> = {
  skill: 'all callers together',
  key: 'one key',
  user: 'one user',
};

@Injectable()
export class RateLimit implements Stage<ValidCall> {
  /** A call that needs approval comes twice, so it is counted further in, once it has one. */
  readonly onceApproved: Stage<ValidCall> = {
    handle: (call, next) => (call.approval && !call.parent ? this.count(call, next) : next(call)),
  };

  constructor(private readonly limiter: RateLimiter) {}

  handle(call: ValidCall, next: Handler<ValidCall>): Promise<Outcome> {
    const { contract } = call.skill;
    const isLimited = Object.keys(contract.rate_limit).length > 0;
    return isLimited && isCovered(call, contract) ? this.count(call, next) : next(call);
  }

  private async count(call: ValidCall, next: Handler<ValidCall>): Promise<Outcome> {
    const quotas = quotasFor(call);
    const denial = quotas.length > 0 ? await this.limiter.take(call.name, quotas) : null;
    if (!denial) return next(call);

    const { quota, retry_after_ms } = denial;
    return refusal(
      'RATE_LIMITED',
      `${call.name} allows ${WHOSE[quota.scope]} ${quota.calls} calls in ${quota.per_ms / 1000} s. ` +
        `This call did not run. Try again in ${Math.ceil(retry_after_ms / 1000)} s.`,
      { retry_after_ms },
    );
  }
}

function quotasFor({ skill, key, user, replays }: ValidCall): Quota[] {
  const { name, rate_limit } = skill.contract;
  // Leaving the user out must be no way around a user's limit, so it then falls on the caller.
  const holders = { skill: [], key: [key.caller.id], user: user ? [user] : [null, key.caller.id] };
  // A replay loads the upstream like any call, but must not use up its user's allowance.
  const scopes = (replays ? ['skill'] : Object.keys(rate_limit)) as RateScope[];
  return scopes.flatMap((scope) => {
    const rate = rate_limit[scope];
    return rate ? { ...rate, scope, id: JSON.stringify([name, scope, ...holders[scope]]) } : [];
  });
}
