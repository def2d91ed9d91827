import { Injectable } from '@nestjs/common';
import type { RateScope } from '#contract';
import { userScopeOf } from '#protocol';
import { hasNeededApproval, hasOwnApproval } from '../approvals/needs.js';
import type { ValidCall } from '../call/call.js';
import { type Outcome, refusal } from '../call/outcome.js';
import type { Handler, Stage } from '../call/stage.js';
import { type PeerQuery, Peers } from '../peers/peers.js';
import { type Denial, type RateQuota, SlidingWindows } from './sliding-windows.js';

const OWNER_WAIT_MS = 500;
const SCOPE_NAMES: Record<RateScope, string> = {
  skill: 'all callers together',
  key: 'one key',
  user: 'one user',
};

/**
 * One router counts each skill's calls and the others ask it. A limit divided among routers would
 * fail where it matters most: when it is small, or the calls are not evenly spread.
 */
@Injectable()
export class RateLimit implements Stage<ValidCall> {
  private readonly windows = new SlidingWindows();
  private readonly takeAt: PeerQuery<RateQuota[], Denial | null>;

  constructor(private readonly peers: Peers) {
    this.takeAt = peers.query('rate', (quotas) => this.windows.take(quotas, Date.now()));
  }

  handle(call: ValidCall, next: Handler<ValidCall>): Promise<Outcome> {
    const { contract } = call.skill;
    const isLimited = Object.keys(contract.rate_limit).length > 0;
    return isLimited && hasNeededApproval(call) ? this.count(call, next) : next(call);
  }

  async count(call: ValidCall, next: Handler<ValidCall>): Promise<Outcome> {
    const quotas = quotasFor(call);
    const denial = quotas.length > 0 ? await this.take(call.name, quotas) : null;
    if (!denial) return next(call);

    const { quota, retry_after_ms } = denial;
    return refusal(
      'RATE_LIMITED',
      `${call.name} allows ${SCOPE_NAMES[quota.scope]} ${quota.calls} calls in ${quota.per_ms / 1000} s. ` +
        `This call did not run. Try again in ${Math.ceil(retry_after_ms / 1000)} s.`,
      { retry_after_ms },
    );
  }

  /** If the router that counts for this skill does not answer, this one counts. */
  private async take(skill: string, quotas: RateQuota[]): Promise<Denial | null> {
    const answer = await this.takeAt(this.peers.ownerOf(skill), quotas, OWNER_WAIT_MS);
    return answer === undefined ? this.windows.take(quotas, Date.now()) : answer;
  }
}

/** A call that needs approval is sent twice, so it is counted only once it has the approval. */
@Injectable()
export class RateLimitApproved implements Stage<ValidCall> {
  constructor(private readonly limit: RateLimit) {}

  handle(call: ValidCall, next: Handler<ValidCall>): Promise<Outcome> {
    return hasOwnApproval(call) ? this.limit.count(call, next) : next(call);
  }
}

function quotasFor(call: ValidCall): RateQuota[] {
  const { skill, key, replayOf } = call;
  const user = userScopeOf(call);
  const { name, rate_limit } = skill.contract;
  // Without a user, the user's limit applies to the caller, so that it cannot be avoided.
  const holders = { skill: [], key: [key.caller.id], user: user ? [user] : [null, key.caller.id] };
  // A replay loads the upstream like any call, but must not use up its user's allowance.
  const scopes = (replayOf ? ['skill'] : Object.keys(rate_limit)) as RateScope[];
  return scopes.flatMap((scope) => {
    const rate = rate_limit[scope];
    return rate ? { ...rate, scope, id: JSON.stringify([name, scope, ...holders[scope]]) } : [];
  });
}
