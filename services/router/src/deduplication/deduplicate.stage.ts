import { Injectable } from '@nestjs/common';
import type { Counter } from 'prom-client';
import { ANY_APPROVAL } from '#protocol';
import { Metrics, pause } from '#service-kit';
import { ApprovalCheck } from '../approvals/approval-check.js';
import { rulesFor } from '../approvals/needs.js';
import { extendCall, isWrite, timeLeft, type ValidCall } from '../call/call.js';
import { codeOf, type Failed, isDefinite, type Outcome } from '../call/outcome.js';
import type { Handler, Stage } from '../call/stage.js';
import { beforeWork, waitBeforeWork } from '../call/storage-wait.js';
import { cancelled, CancelledCalls } from '../cancellation/cancelled-calls.js';
import { retryUpdate } from '../storage/retry-update.js';
import { encodeAckId } from './ack-id.js';
import type { PastWrite } from './write-history.js';
import { type Matched, writeIdentityOf, WriteMatcher } from './write-matcher.js';

const POLL_MS = 100;

/**
 * A model cannot resend an idempotency key, so its repeats are recognized by their skill and input.
 * A repeat is given the first write's key, and the next stage then answers with that write's outcome.
 * A job counts as a write here, as even one that only reads should not be started twice.
 */
@Injectable()
export class Deduplicate implements Stage<ValidCall> {
  private readonly repeats: Counter<'skill'>;

  constructor(
    private readonly matcher: WriteMatcher,
    private readonly approvals: ApprovalCheck,
    private readonly cancelled: CancelledCalls,
    metrics: Metrics,
  ) {
    this.repeats = metrics.counter({
      name: 'skillbus_deduplicated_writes_total',
      help: "Tool calls that repeated an earlier write, and were given that write's outcome.",
      labelNames: ['skill'],
    });
  }

  handle(call: ValidCall, next: Handler<ValidCall>): Promise<Outcome> {
    const { toolCallId } = call.headers;
    if (toolCallId === undefined || call.parent) return next(call);
    return isWrite(call) || call.skill.runsAsJob
      ? this.runOnce(call, toolCallId, next)
      : next(call);
  }

  private async runOnce(
    call: ValidCall,
    toolCallId: string,
    next: Handler<ValidCall>,
  ): Promise<Outcome> {
    const identity = writeIdentityOf(call);
    while (!this.isCancelled(call)) {
      const matched = await this.match(call, identity, toolCallId);
      if ('write' in matched) return this.runAs(matched, identity, call, next);
      if (matched.decision !== 'wait') {
        const asking = extendCall(call, { isSecondRun: matched.decision === 'ask_again' });
        return this.approvals.refuse(asking, matched.presented);
      }
      await pause(POLL_MS);
    }
    return cancelled();
  }

  private match(call: ValidCall, identity: string, toolCallId: string): Promise<Matched> {
    const match = (): Promise<Matched> => this.matcher.match(call, identity, toolCallId);
    const cause = 'Earlier calls could not be looked up in time, so this one did not run.';
    return beforeWork(call, retryUpdate(match, waitBeforeWork(call)), cause);
  }

  private async runAs(
    { decision, write }: Extract<Matched, { write: PastWrite }>,
    identity: string,
    call: ValidCall,
    next: Handler<ValidCall>,
  ): Promise<Outcome> {
    const { idempotencyKey: ownKey, callId } = call.headers;
    extendCall(call, {
      headers: { ...call.headers, idempotencyKey: write.key },
      inputHash: write.input_hash,
      jobAckId: call.skill.runsAsJob ? encodeAckId({ identity, writeId: write.id }) : undefined,
    });

    const run = (): Promise<Outcome> => this.runUntilEnded(call, next);
    // Later stages spend only an approval that the contract asks for.
    const isExtraApproval = write.approval && rulesFor(call).length === 0;
    let outcome = await (decision === 'start' && isExtraApproval
      ? this.approvals.require(call, run)
      : run());

    // A client's resend is also answered from the claim, but does not count as the model's repeat.
    const isRepeat = outcome.repeats !== undefined && write.key !== ownKey;
    if (isRepeat) this.repeats.inc({ skill: call.name });
    if (isRepeat && isInDoubt(outcome)) outcome = await this.offerSecondRun(call, outcome);
    const ackId =
      isClear(outcome) && !this.isCancelled(call)
        ? encodeAckId({ identity, writeId: write.id, callId })
        : undefined;
    return { ...outcome, deduplication: { key: write.key, isRepeat, ackId } };
  }

  /** A model would take `IN_PROGRESS` for a failure, so a repeat waits for the outcome. */
  private async runUntilEnded(call: ValidCall, next: Handler<ValidCall>): Promise<Outcome> {
    // A cancelled call must not run: it may be so late that its retry has already finished.
    while (!this.isCancelled(call)) {
      const outcome = await next(call);
      if (codeOf(outcome) !== 'IN_PROGRESS' || timeLeft(call) < 2 * POLL_MS) return outcome;
      await pause(POLL_MS);
    }
    return cancelled();
  }

  /** Adds an approval for a second run to the error, or leaves it out if none can be opened. */
  private async offerSecondRun(call: ValidCall, failed: Failed): Promise<Failed> {
    // It may be granted outside the conversation, so any later call must be able to find it.
    const headers = { ...call.headers, approvalId: ANY_APPROVAL };
    const second_run = await this.approvals
      .ask({ ...call, headers, isSecondRun: true })
      .catch(() => undefined);
    return { ...failed, error: { ...failed.error, second_run } };
  }

  private isCancelled({ key, headers }: ValidCall): boolean {
    return this.cancelled.includes(key.caller, headers.callId);
  }
}

function isClear(outcome: Outcome): boolean {
  return isDefinite(outcome) || outcome.isClearJob === true;
}

function isInDoubt(outcome: Outcome): outcome is Failed {
  return !outcome.ok && !outcome.isUnfinishedJob && outcome.ran !== 'no' && !isClear(outcome);
}
