import { Injectable } from '@nestjs/common';
import { traitsOf } from '#contract';
import {
  batchedWritesSubject,
  decodeRunResult,
  encodeRunRequest,
  type HeldResult,
  type Instructions,
  meshError,
  traceIdOf,
} from '#protocol';
import { Broker } from '#service-kit';
import type { BatchedDelivery } from '#transport';
import { forwardedKeyOf, isWrite, timeLeft, type ValidCall } from '../call/call.js';
import type { Failed, Outcome } from '../call/outcome.js';
import { memoize } from '../memoize.js';
import { Payload } from '../payload.js';
import { RouterConfig } from '../router.config.js';
import type { Skill } from '../skills/skill.js';
import { BatchSize } from './batch-size.js';
import { failure, readRunResult } from './run-result.js';
import { StoredResults } from './stored-results.js';
import { encodeWriteContext } from './write-context.js';

/** Time for the executor's own report of a timeout to arrive, as it says more than silence. */
const REPORT_ALLOWANCE_MS = 30;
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

    const left = timeLeft(call);
    const allowance = Math.min(REPORT_ALLOWANCE_MS, left / 10);
    const time = Math.min(timeout_ms, left - allowance);
    if (time < 1) return outOfTime(skill);

    const request = runRequest(call, Math.round(Date.now() + time));
    const delivery = await this.send(skill, request, time + allowance);
    const wasCutShort = call.callerSetDeadline && time < timeout_ms;

    switch (delivery.status) {
      case 'not_delivered':
        return noExecutor(skill);
      case 'lost':
        return executorLost(skill);
      case 'timed_out':
        return excuseTimeout(timedOut(skill, time), wasCutShort);
      case 'answered': {
        const result = decodeRunResult(delivery.message.data);
        const outcome = readRunResult(result, skill, this.config.maxPayloadBytes);
        if (isWrite(call)) this.acknowledge(call, outcome, delivery.message.reply ?? result.held);
        const ranOut = result.status === 'failed' && result.reason.endsWith('timed_out');
        const wasQueued = result.queued_ms > timeout_ms * FAIR_QUEUE_SHARE;
        return excuseTimeout(outcome, ranOut && (wasCutShort || wasQueued));
      }
    }
  }

  private async send(skill: Skill, request: string, timeoutMs: number): Promise<BatchedDelivery> {
    const size = this.batchSizeOf(skill);
    const { batcher } = this.broker;
    for (const [subject, batchSize] of routesTo(skill, size.current)) {
      const delivery = await batcher.send(subject, request, { timeoutMs }, batchSize);
      if (delivery.status === 'answered') size.countAnswer();
      if (delivery.status !== 'not_delivered') return delivery;
    }
    return { status: 'not_delivered' };
  }

  /** Until it hears this, an executor holds on to a write's result, in case this router dies. */
  private acknowledge(call: ValidCall, outcome: Outcome, to?: string | HeldResult): void {
    if (!to) return;
    const send = (): void => this.storedResults.acknowledge(call.skill.contract.domain, to);
    if (!outcome.ok && outcome.ran === 'no') send();
    else call.onStored.push(send);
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
    connection: call.connection,
    sensitive_values: [...call.mask.values],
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
