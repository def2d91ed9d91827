import { Injectable } from '@nestjs/common';
import { userScopeOf } from '#protocol';
import { within } from '#service-kit';
import { InFlightMap } from '#transport/in-flight';
import { OutputAttachments } from '../attachments/output-attachments.js';
import { timeLeft, type ValidCall } from '../call/call.js';
import { codeOf, type Outcome, verdictOf } from '../call/outcome.js';
import type { Handler, Stage } from '../call/stage.js';
import { Payload } from '../payload.js';
import { RouterConfig } from '../router.config.js';
import { resultKey, ResultStore } from './result-store.js';

interface Flight {
  leader: ValidCall;
  outcome: Promise<Outcome>;
}

/** Answers a read from a recent result, or from an identical call that is under way. */
@Injectable()
export class Cache implements Stage<ValidCall> {
  private readonly results: ResultStore;
  private readonly flights = new InFlightMap<string, Flight>();

  constructor(
    config: RouterConfig,
    private readonly attachments: OutputAttachments,
  ) {
    this.results = new ResultStore(config.cacheBytes);
  }

  handle(call: ValidCall, next: Handler<ValidCall>): Outcome | Promise<Outcome> {
    const { cache, effect } = call.skill.contract;
    if (!cache || effect !== 'read') return next(call);

    const key = cacheKey(call, cache.scope);
    const cached =
      this.results.get(key) ??
      (cache.scope === 'shared' ? this.results.get(cacheKey(call, 'caller')) : undefined);
    if (!cached) return this.fetch(call, key, cache.ttl_ms, next);

    const hit: Outcome = {
      ok: true,
      source: 'cache',
      ...cached,
      output: new Payload(cached.output),
    };
    if (!call.skill.outputAttachments) return hit;
    // The result is of no use once one of its files has been deleted or has expired.
    return this.attachments
      .check(hit, call)
      .then((checked) => (checked.ok ? checked : this.fetch(call, key, cache.ttl_ms, next)));
  }

  private fetch(
    call: ValidCall,
    key: string,
    ttlMs: number,
    next: Handler<ValidCall>,
  ): Promise<Outcome> {
    const flight = this.flights.get(key);
    if (flight) return this.join(flight, call, next);

    const outcome = this.lead(call, key, ttlMs, next(call));
    this.flights.set(key, { leader: call, outcome });
    return outcome;
  }

  private async lead(
    call: ValidCall,
    key: string,
    ttlMs: number,
    work: Promise<Outcome>,
  ): Promise<Outcome> {
    try {
      const outcome = await work;
      const isOwnResult = !outcome.fallback && !outcome.servedBy;
      if (outcome.ok && isOwnResult) {
        this.results.set(outcome.personal ? cacheKey(call, 'caller') : key, outcome, ttlMs);
      }
      return outcome;
    } finally {
      this.flights.delete(key);
    }
  }

  private async join(flight: Flight, call: ValidCall, next: Handler<ValidCall>): Promise<Outcome> {
    const outcome = await within(timeLeft(call), flight.outcome);
    if (!outcome || !mayShare(outcome, flight.leader, call)) return next(call);
    if (!outcome.ok || outcome.fallback) return outcome;
    return { ...outcome, source: 'cache', producedAt: Date.now() };
  }
}

/** What is read for one user is never another's, even where a contract says `shared`. */
function cacheKey(call: ValidCall, scope: 'caller' | 'shared'): string {
  const { skill, key, input } = call;
  const user = userScopeOf(call);
  const { name, version } = skill.contract;
  const audience = scope === 'caller' ? [key.caller.id, user] : [skill.dependsOnUser && user];
  return resultKey([name, version, skill.digest, ...audience], input);
}

/**
 * A failure or a fallback may be due to the leader's deadline or permissions, not to the skill.
 * Another version's answer may depend on the user, though this one's does not.
 */
function mayShare(outcome: Outcome, leader: ValidCall, joiner: ValidCall): boolean {
  const isForAnyone = !outcome.fallback && !outcome.servedBy && !outcome.personal;
  if (isForAnyone && verdictOf(outcome) === 'answered') return true;
  if (codeOf(outcome) === 'CALL_CANCELLED') return false;
  const wasExcused = leader.attempts.some((attempt) => attempt.verdict === 'excused');
  return leader.key === joiner.key && userScopeOf(leader) === userScopeOf(joiner) && !wasExcused;
}
