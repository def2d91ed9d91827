import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { canonicalJson } from '#json';
import { ACK_TIMEOUT_MS, OWN_APPROVAL, userScopeOf } from '#protocol';
import { sha256 } from '#service-kit';
import { ApprovalCheck } from '../approvals/approval-check.js';
import { approvalStateOf, type StoredApproval } from '../approvals/approval.js';
import { isFor, needOf, rulesFor } from '../approvals/needs.js';
import { timeLeft, type ValidCall } from '../call/call.js';
import { isDefinite } from '../call/outcome.js';
import { CancelledCalls } from '../cancellation/cancelled-calls.js';
import { claimIdOf, inputHashOf } from '../idempotency/claim-id.js';
import { ClaimStore } from '../idempotency/claim-store.js';
import { isRunning, settledOutcome } from '../idempotency/claim.js';
import { longestAttempts } from '../resilience/backoff.js';
import { RouterConfig } from '../router.config.js';
import { WriteHistories } from './write-histories.js';
import {
  decide,
  type Decision,
  type History,
  isAbandoned,
  matchIn,
  type PastWrite,
  type ToolCall,
  withCall,
  withoutCancelledAnswers,
  type WriteState,
} from './write-history.js';

/** A call with less time than this is answered as a repeat, and not kept waiting. */
const TIME_TO_ANSWER_MS = 300;
/** How long a cancellation may lag behind a call. The call spends at most a quarter of its time on it. */
const CANCELLATION_LAG_MS = 500;

export type Matched =
  | { decision: 'start' | 'join'; write: PastWrite }
  | { decision: Exclude<Decision, 'start' | 'join'>; presented?: StoredApproval };

/** Decides which write a model's tool call stands for, and puts that in the write's history. */
@Injectable()
export class WriteMatcher {
  constructor(
    private readonly histories: WriteHistories,
    private readonly claims: ClaimStore,
    private readonly approvals: ApprovalCheck,
    private readonly cancelled: CancelledCalls,
    private readonly config: RouterConfig,
  ) {}

  /** Rejects if another call changed the history meanwhile, and can then be tried again. */
  async match(call: ValidCall, identity: string, toolCallId: string): Promise<Matched> {
    const { caller } = call.key;
    const stored = await this.histories.read(caller, identity);
    const history = withoutCancelledAnswers(stored.history, (id) =>
      this.cancelled.includes(caller, id),
    );
    const presented = await this.approvalOf(call, history);
    const toolCall = toolCallOf(call, toolCallId, history, presented);
    const match = matchIn(history, toolCall);
    const earlier = match && { ...match, state: await this.stateOf(match.write, call) };

    const decision = decide(toolCall, earlier);
    if (decision !== 'start' && decision !== 'join') return { decision, presented };

    const expires_at =
      Date.now() + longestAttempts(call.skill.contract) + this.config.repeatWindowMs;
    let write = earlier?.write ?? { ...newWrite(call, toolCall), expires_at };
    if (earlier?.state === 'unstarted') write = { ...write, expires_at };
    await stored.replace(withCall(history, write, toolCall));
    return { decision, write };
  }

  /** A write that needs no approval can have one only for a second run. */
  private async approvalOf(call: ValidCall, history: History): Promise<StoredApproval | undefined> {
    const mayHaveOne = rulesFor(call).length > 0 || history.some((write) => !write.acknowledged);
    return mayHaveOne ? this.approvals.presentedBy(call) : undefined;
  }

  private async stateOf(write: PastWrite, call: ValidCall): Promise<WriteState> {
    const stored = await this.claims.read(claimIdOf(call, write.key));
    if (!stored || stored.claim.state === 'released') return 'unstarted';

    const { claim, storedAt } = stored;
    if (claim.job && claim.state === 'running') return 'undelivered';
    const isAwaited = !isAbandoned(write, (id) => this.cancelled.includes(call.key.caller, id));
    if (isRunning(claim, Date.now())) return isAwaited ? 'awaited' : 'undelivered';
    if (claim.state !== 'settled' || !isDefinite(settledOutcome(claim))) return 'unclear';
    // The call's own arrival bounds the wait, in case the broker's clock is ahead of ours.
    const waitUntil = Math.min(storedAt, call.receivedAt) + ACK_TIMEOUT_MS;
    const mayWait = Date.now() < waitUntil && timeLeft(call) > TIME_TO_ANSWER_MS;
    return mayWait && isAwaited ? 'delivering' : 'undelivered';
  }
}

/**
 * Two tool calls of one caller ask for the same write if this is the same. A model may send a default
 * value in only one of them. Defaults are dropped, not filled in, as a new version may have more.
 */
export function writeIdentityOf(call: ValidCall): string {
  const { headers, name, skill, sent } = call;
  const input = skill.omitDefaults(sent.value);
  return sha256(
    canonicalJson([userScopeOf(call) ?? null, headers.conversation ?? null, name, input]),
  );
}

function toolCallOf(
  call: ValidCall,
  id: string,
  history: History,
  presented?: StoredApproval,
): ToolCall {
  const approver = rulesFor(call)[0]?.by;
  const approval =
    presented && isFor(needOf(call), presented)
      ? { id: presented.id, isGranted: approvalStateOf(presented, Date.now()) === 'granted' }
      : undefined;
  return {
    id,
    callId: call.headers.callId,
    approval,
    needsApproval: approver !== undefined,
    canAsk: approver === 'user' && call.headers.approvalId === OWN_APPROVAL,
    awaitsCancellations: history.length > 0 && hasJustArrived(call),
  };
}

function hasJustArrived({ receivedAt, deadline }: ValidCall): boolean {
  return Date.now() < receivedAt + Math.min(CANCELLATION_LAG_MS, (deadline - receivedAt) / 4);
}

function newWrite(call: ValidCall, { approval }: ToolCall): Omit<PastWrite, 'expires_at'> {
  return {
    id: call.requestId,
    key: call.headers.idempotencyKey ?? randomUUID(),
    input_hash: inputHashOf(call),
    tool_calls: [],
    call_ids: [],
    approval: approval?.isGranted ? approval.id : undefined,
  };
}
