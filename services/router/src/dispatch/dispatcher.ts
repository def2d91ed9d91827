import { Injectable } from '@nestjs/common';
import { traitsOf } from '#contract';
import {
  type Accepted,
  attemptSubject,
  batchedWritesSubject,
  decodeRunResult,
  encodeRunRequest,
  type Instructions,
  meshError,
  type RunResult,
  traceIdOf,
} from '#protocol';
import { Broker } from '#service-kit';
import type { BatchedDelivery } from '#transport';
import { forwardedKeyOf, isJobCall, isWrite, timeLeft, type ValidCall } from '../call/call.js';
import type { Failed, Outcome } from '../call/outcome.js';
import { memoize } from '../memoize.js';
import { Payload } from '../payload.js';
import { RouterConfig } from '../router.config.js';
import type { Skill } from '../skills/skill.js';
import { BatchSize } from './batch-size.js';
import { Follower, type RunEnd } from './follow.js';
import { failure, readRunResult } from './run-result.js';
import { StoredResults } from './stored-results.js';
import { encodeWriteContext } from './write-context.js';

/** Time for the executor's own report of a timeout to arrive, as it says more than silence. */
const REPORT_ALLOWANCE_MS = 30;
/** An executor accepts a job at once, and runs it only when it is told to start. */
const ACCEPTANCE_WAIT_MS = 5000;
/** A call that spent more of its time than this in a queue did not get a fair attempt. */
const FAIR_QUEUE_SHARE = 0.2;

/** Makes one attempt: sends the call to an executor and waits for what becomes of it. */
@Injectable()
export class Dispatcher {
  private readonly batchSizeOf = memoize((skill: Skill) => new BatchSize(skill.contract));

  constructor(
    private readonly broker: Broker,
    private readonly storedResults: StoredResults,
    private readonly config: RouterConfig,
  ) {}

  async dispatch(call: ValidCall): Promise<Outcome> {
    const { skill } = call;
    const { timeout_ms } = skill.contract;
    call.mask.add(skill.redactInput(call.input).hidden);
    if (!traitsOf(skill.contract).executable) return instructionsOf(skill);

    const left = Math.min(timeLeft(call), (call.claimExpiresAt ?? Infinity) - Date.now());
    const allowance = Math.min(REPORT_ALLOWANCE_MS, left / 10);
    const time = Math.min(timeout_ms, left - allowance);
    if (time < 1 && !call.attempt?.isSent) return outOfTime(skill);

    const delivery = await this.run(call, time, allowance);
    const wasCutShort = call.callerSetDeadline && time < timeout_ms;

    switch (delivery.status) {
      case 'not_delivered':
        return noExecutor(skill);
      case 'lost':
        return executorLost(skill);
      case 'timed_out':
        return excuseTimeout(timedOut(skill, time), wasCutShort);
      case 'ended': {
        const { result } = delivery;
        const outcome = readRunResult(result, skill, this.config.maxPayloadBytes);
        // Until it hears this, an executor holds on to a result, in case this router dies.
        const mustBeStored =
          isJobCall(call) || (isWrite(call) && (outcome.ok || outcome.ran !== 'no'));
        if (delivery.acknowledge && mustBeStored) call.onStored.push(delivery.acknowledge);
        else delivery.acknowledge?.();
        const ranOut = result.status === 'failed' && result.reason.endsWith('timed_out');
        const wasQueued = result.queued_ms > timeout_ms * FAIR_QUEUE_SHARE;
        return excuseTimeout(outcome, ranOut && (wasCutShort || wasQueued));
      }
    }
  }

  private async run(call: ValidCall, time: number, allowance: number): Promise<RunEnd> {
    const { attempt } = call;
    const { domain } = call.skill.contract;
    const deadline = Math.round(Date.now() + time);
    if (!attempt?.isSent) {
      const timeoutMs = attempt?.job ? ACCEPTANCE_WAIT_MS : time + allowance;
      const delivery = await this.send(call, runRequest(call, deadline), timeoutMs);
      if (delivery.status !== 'answered') return delivery;

      const result = decodeRunResult(delivery.message.data) as RunResult | Accepted;
      if (result.status !== 'accepted') {
        const to = isWrite(call) && (delivery.message.reply ?? result.held);
        const acknowledge = to ? () => this.storedResults.acknowledge(domain, to) : undefined;
        return { status: 'ended', result, acknowledge };
      }
    }
    if (!attempt) return { status: 'lost' };
    const subject = attemptSubject(domain, attempt.id);
    return new Follower(this.broker.requester, subject, attempt).follow(deadline);
  }

  private async send(
    { skill, attempt }: ValidCall,
    request: string,
    timeoutMs: number,
  ): Promise<BatchedDelivery> {
    const size = this.batchSizeOf(skill);
    const { batcher } = this.broker;
    for (const [subject, batchSize] of routesTo(skill, attempt ? 1 : size.current)) {
      const delivery = await batcher.send(subject, request, { timeoutMs }, batchSize);
      if (delivery.status === 'answered') size.countAnswer();
      if (delivery.status !== 'not_delivered') return delivery;
    }
    return { status: 'not_delivered' };
  }
}

/** The subjects to try in turn, each with how many runs may go there together. */
function routesTo({ subjects, contract }: Skill, batchSize: number): [string, number][] {
  if (batchSize === 1 || contract.effect !== 'write') {
    return subjects.map((subject) => [subject, batchSize]);
  }
  return subjects.flatMap((subject): [string, number][] => [
    [batchedWritesSubject(subject), batchSize],
    [subject, 1],
  ]);
}

function runRequest(call: ValidCall, deadline: number): string {
  const { skill, input, headers, requestId } = call;
  const context = {
    request_id: requestId,
    idempotency_key: forwardedKeyOf(call),
    caller: call.replayOf?.caller ?? call.key.caller,
    user: call.user,
    user_verified: call.person ? (true as const) : undefined,
    traceparent: traceIdOf(headers.traceparent) && headers.traceparent,
    deadline,
    cancellable: call.cancellable,
    attachment_grant: call.attachmentGrant,
    connection: call.connection,
    sensitive_values: [...call.mask.values],
    attempt: call.attempt?.id,
    job: call.attempt?.job,
    ticket: isWrite(call) ? encodeWriteContext(call) : undefined,
  };
  return encodeRunRequest(skill.runnableJson, context, skill.inputJson(call.sent.with(input)));
}

function instructionsOf({ contract, files }: Skill): Outcome {
  const output = { instructions: contract.instructions, files: files.map((file) => file.path) };
  return { ok: true, output: new Payload(output satisfies Instructions), source: 'live' };
}

function excuseTimeout(outcome: Outcome, isExcused: boolean): Outcome {
  return isExcused && !outcome.ok ? { ...outcome, verdict: 'excused' } : outcome;
}

function outOfTime(skill: Skill): Failed {
  const message = 'The deadline passed before the skill could be started.';
  return failure({ reason: 'expired', ran: 'no', message }, skill);
}

function timedOut(skill: Skill, time: number): Failed {
  const message = `The skill did not answer within ${Math.round(time)} ms.`;
  return failure({ reason: 'timed_out', ran: 'maybe', message }, skill);
}

function executorLost(skill: Skill): Failed {
  const message = 'The executor that took this call has stopped answering.';
  return {
    ...failure({ reason: 'upstream_lost', ran: 'maybe', message }, skill),
    verdict: 'lost',
  };
}

function noExecutor({ contract, undeployed }: Skill): Failed {
  const cure = undeployed
    ? 'Its code was never deployed, so trying again will not help. An operator must deploy it.'
    : 'Try again later.';
  const message =
    `No executor of the domain ${contract.domain} is serving ${contract.name} ` +
    `${contract.version}, so it did not run. ${cure}`;
  const error = meshError('UNAVAILABLE', message, { retryable: !undeployed });
  return {
    ok: false,
    error,
    ran: 'no',
    remedy: 'fallback',
    verdict: 'unreachable',
    unserved: true,
  };
}
