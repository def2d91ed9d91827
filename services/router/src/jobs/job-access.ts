import { type Actor, mayApproveIn, mayPublishTo } from '#mesh-state';
import { type KeyInfo, mayActFor, userScopeOf } from '#protocol';
import type { JobRecord } from '../runs/run-record.js';

export function isOwnJob(actor: Actor, { request }: JobRecord): boolean {
  return request.key.caller.id === actor.caller.id && mayActFor(actor, request);
}

export function operatesIn(key: KeyInfo, domain: string): boolean {
  return mayPublishTo(key, domain) || mayApproveIn(key, domain);
}

/** A model chose the id, and may have only what was started for its own user, or for none. */
export function isOwnUsersJob(actor: Actor, job: JobRecord): boolean {
  return isOwnJob(actor, job) && userScopeOf(actor) === userScopeOf(job.request);
}

/** A request that names an end user acts for that user alone, whatever roles its key has. */
export function maySeeJob(actor: Actor, job: JobRecord): boolean {
  const isOperator = actor.user === undefined && operatesIn(actor.key, job.request.domain);
  return isOperator || isOwnJob(actor, job);
}
