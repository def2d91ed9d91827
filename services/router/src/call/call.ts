import type { Json } from '#json';
import { Mask } from '#masking';
import type {
  AttachmentHash,
  Attempt,
  CallRecord,
  ConnectionToken,
  Degradation,
  KeyInfo,
  RequestHeaders,
  EndUser,
} from '#protocol';
import { Payload } from '../payload.js';
import type { JobRecord, SpentApproval } from '../runs/run-record.js';
import type { Run } from '../runs/run.js';
import type { Resolution } from '../skills/skill-directory.js';
import type { FollowedAttempt } from './followed-attempt.js';
import type { Handler } from './stage.js';

export interface CallRequest {
  requestId: string;
  /** As the caller wrote it, so it may name no skill. */
  name: string;
  headers: RequestHeaders;
  body: Uint8Array;
}

/** A call as it starts. Stages add to it, and each of the types below is a later point on the path. */
export interface Call extends CallRequest {
  /** In epoch milliseconds, like every time on the path. */
  receivedAt: number;
  attempts: Attempt[];
  /** To run once the call's outcome is stored everywhere that it must be. */
  onStored: (() => void)[];
  /** Stores that were still under way when the caller had to be answered. */
  pendingStores: Promise<unknown>[];
  /** The sensitive values seen so far. Steps, guards and fallbacks share their request's. */
  mask: Mask;
  /** Runs a call that is made to answer this one through the stages. */
  runNested: Handler<ParsedCall>;
  /**
   * Set when an operator replays an audited call. The skill is told of the original caller.
   * The test of a draft is also a replay, but has no `request_id`.
   */
  replayOf?: Partial<Pick<CallRecord, 'request_id' | 'caller'>>;
}

export interface AuthenticatedCall extends Call, EndUser {
  key: KeyInfo;
}

export interface ParsedCall extends AuthenticatedCall {
  /** The input as it was sent, without defaults. */
  sent: Payload;
  /** Set when the body has numbers that only the skill's schema can say how to read. */
  hasLongNumbers?: boolean;
  /** When work must end. `Infinity` leaves it to the skill's timeout and retries. */
  deadline: number;
  /** If the caller chose `deadline`, missing it is not the skill's fault. */
  callerSetDeadline: boolean;
  /** Set on a nested call: one that the router makes to answer another. */
  parent?: Parent;
  /** The idempotency key that this write's handler or upstream is given. */
  forwardedKey?: string;
  /** Set on a job's own call and on its steps, which can wait for a person. */
  jobId?: string;
  /** An undo is checked before its step runs, and is not checked again when it is needed. */
  undo?: 'check' | 'run';
  /** Holds this call's claim, where its request id is shared with other tries. */
  claimant?: string;
  /** Set when an undo is checked before its step runs: the input's fields that are not known yet. */
  unknownFields?: string[];
  /** The approval that this call, or its parent, has spent. */
  approval?: SpentApproval;
}

type Parent = { call: ValidCall; fallback?: Degradation; step?: string } & (
  { role: 'guard' } | { role: 'fallback'; fallback: Degradation } | { role: 'step'; step: string }
);

export type ResolvedCall = ParsedCall & Resolution;

export interface ValidCall extends ResolvedCall {
  input: Json;
  /** Those in the input. */
  attachments?: AttachmentHash[];
  /** What lets the executor reach this call's attachments. */
  attachmentGrant?: string;
  /** The KV key of the claim that this write holds. */
  claim?: string;
  /** For a job's step: it may not run after this time, when its claim lapses. */
  claimExpiresAt?: number;
  /** For a call that starts a job: the id that its claim has given the job. */
  runId?: string;
  /** For a model's call that starts a job: the `ack_id` of the job's reply. */
  jobAckId?: string;
  /** The stored record of this pipeline or job. */
  run?: Run;
  attempt?: FollowedAttempt;
  /** The version that this write's idempotency key was first tried on. */
  keyVersion?: string;
  /** Set for a model's write: the hash of the first call's input, which may differ in defaults. */
  inputHash?: string;
  /** Set when a person is asked whether a write that may have run should run again. */
  isSecondRun?: boolean;
  /** Set for a read that its caller can cancel. */
  cancellable?: true;
  /** Set on a canary's read that the live version takes over if it fails, so it is not retried. */
  canFailOver?: boolean;
  /** The end user's token, for one attempt. It must never be stored. */
  connection?: ConnectionToken;
}

/** A job's own call, as its driver makes it. */
export interface JobCall extends ValidCall {
  run: Run<JobRecord>;
}

/** A call at any point on the path. */
export type AnyCall = Call & Partial<ValidCall>;

export function newCall(request: CallRequest, runNested: Call['runNested']): Call {
  return {
    requestId: request.requestId,
    name: request.name,
    headers: request.headers,
    body: request.body,
    receivedAt: Date.now(),
    attempts: [],
    onStored: [],
    pendingStores: [],
    mask: new Mask(),
    runNested,
  };
}

/** A call with new input, for the same caller and user as its parent, and with the same deadline. */
export function newNestedCall(parent: Parent, name: string, input: Json): ParsedCall {
  const { requestId, key, user, person, deadline, callerSetDeadline, mask, runNested } =
    parent.call;
  const { traceparent, conversation } = parent.call.headers;
  const sent = new Payload(input);
  const body = Buffer.from(sent.json);
  const request = { requestId, name, headers: { traceparent, conversation }, body };
  return {
    ...newCall(request, runNested),
    key,
    user,
    person,
    sent,
    deadline,
    callerSetDeadline,
    mask,
    parent,
  };
}

/** Adds to the call itself, not to a copy, so that outer stages can record how far it got. */
export function extendCall<Known extends Call, Facts extends Partial<ValidCall>>(
  call: Known,
  facts: Facts,
): Known & Facts {
  return Object.assign(call, facts);
}

/** The call, its parent, that call's parent, and so on. */
export function callChainOf(call: ValidCall): ValidCall[] {
  return call.parent ? [call, ...callChainOf(call.parent.call)] : [call];
}

/** The call and each call that it is a fallback for. The last of them holds the claim. */
export function fallbackChainOf(call: ValidCall): ValidCall[] {
  return call.parent?.role === 'fallback' ? [call, ...fallbackChainOf(call.parent.call)] : [call];
}

export function isJobCall(call: ValidCall): call is JobCall {
  return call.run?.isJob() === true;
}

/** How many pipelines and handlers it is a step of. */
export function stepDepthOf(call: ValidCall): number {
  if (isJobCall(call)) return call.run.record.request.depth;
  return call.parent ? stepDepthOf(call.parent.call) + (call.parent.step ? 1 : 0) : 0;
}

export function stepPathOf({ parent }: AnyCall): string | undefined {
  const outer = parent && stepPathOf(parent.call);
  return outer && parent.step ? `${outer}.${parent.step}` : (parent?.step ?? outer);
}

/** Names the attempt that is about to be made, among all those of its request. */
export function nextAttemptOf(call: ValidCall): string {
  return `${call.name}#${call.attempts.length + 1}`;
}

export function forwardedKeyOf({ forwardedKey, headers, requestId }: ParsedCall): string {
  return forwardedKey ?? headers.idempotencyKey ?? requestId;
}

export function isWrite(call: AnyCall): boolean {
  return call.skill?.contract.effect === 'write';
}

export function timeLeft(call: Pick<AnyCall, 'deadline'>): number {
  return (call.deadline ?? Infinity) - Date.now();
}
