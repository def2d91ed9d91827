import { sha256 } from '#service-kit';
import type { ValidCall } from '../call/call.js';

export function claimIdOf({ key, user, name, parent }: ValidCall, idempotencyKey: string): string {
  const scope = parent ? [parent.call.claim, parent.call.name, parent.step] : [key.caller.id, user];
  return sha256(JSON.stringify([...scope, name, idempotencyKey]));
}

/** An idempotency key holds for only one input. */
export function inputHashOf({ inputHash, sent }: ValidCall): string {
  return inputHash ?? sent.hash;
}
