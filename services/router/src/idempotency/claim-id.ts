import { userScopeOf } from '#protocol';
import { sha256 } from '#service-kit';
import type { ParsedCall, ValidCall } from '../call/call.js';

export function claimIdOf(call: ParsedCall, idempotencyKey: string): string {
  const { key, name, parent } = call;
  const scope = parent
    ? [stepScopeOf(parent.call), parent.call.name, parent.step]
    : [key.caller.id, userScopeOf(call)];
  return sha256(JSON.stringify([...scope, name, idempotencyKey]));
}

function stepScopeOf({ run, claim }: ValidCall): string | undefined {
  return run?.isJob() ? run.record.id : claim;
}

/** An idempotency key holds for only one input. */
export function inputHashOf({ inputHash, sent }: ValidCall): string {
  return inputHash ?? sent.hash;
}
