import { userScopeOf } from '#protocol';
import { sha256 } from '#service-kit';
import type { ValidCall } from '../call/call.js';

export function claimIdOf(call: ValidCall, idempotencyKey: string): string {
  const { key, name, parent } = call;
  const scope = parent
    ? [parent.call.claim, parent.call.name, parent.step]
    : [key.caller.id, userScopeOf(call)];
  return sha256(JSON.stringify([...scope, name, idempotencyKey]));
}

/** An idempotency key holds for only one input. */
export function inputHashOf({ inputHash, sent }: ValidCall): string {
  return inputHash ?? sent.hash;
}
