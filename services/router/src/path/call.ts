import type { Json } from '#json';
import type { Attempt, Degradation, KeyInfo, RequestHeaders } from '#protocol';
import type { Skill } from '../skills/skill.js';

/** A request as it arrived. Each stage adds what it learns, which the types below follow. */
export interface Call {
  requestId: string;
  /** As the caller wrote it, so it may name no skill. */
  name: string;
  headers: RequestHeaders;
  body: Uint8Array;
  /** In epoch milliseconds, like every time on the path. */
  receivedAt: number;
  attempts: Attempt[];
  /** To run once the call's outcome is stored everywhere that it must be. */
  onStored: (() => void)[];
  /** Stores that were still under way when the caller had to be answered. */
  pendingStores: Promise<unknown>[];
}

export interface AuthenticatedCall extends Call {
  key: KeyInfo;
}

export interface ParsedCall extends AuthenticatedCall {
  user?: string;
  /** The input as it was sent, without defaults. */
  sent: Json;
  /** When work must end. `Infinity` leaves it to the skill's timeout and retries. */
  deadline: number;
  /** Whether `deadline` is the caller's choice, in which case missing it is not the skill's fault. */
  hurried: boolean;
  /** Set on a call that the mesh makes to answer another. */
  parent?: { call: ValidCall; fallback: Degradation };
}

export interface ResolvedCall extends ParsedCall {
  skill: Skill;
}

export interface ValidCall extends ResolvedCall {
  input: Json;
  /** The KV key of the claim that this write holds. */
  claim?: string;
  /** The idempotency key that this write's handler or upstream is given. */
  forwardedKey?: string;
}

/** A call that has stopped at any point on the path. */
export type FinishedCall = Call & Partial<ValidCall>;

/** Adds to the call itself, not to a copy, so that outer stages can record how far it got. */
export function learn<Known extends Call, Facts extends Partial<ValidCall>>(
  call: Known,
  facts: Facts,
): Known & Facts {
  return Object.assign(call, facts);
}

export function isWrite(call: FinishedCall): boolean {
  return call.skill?.contract.effect === 'write';
}

export function timeLeft(call: Pick<FinishedCall, 'deadline'>): number {
  return (call.deadline ?? Infinity) - Date.now();
}
