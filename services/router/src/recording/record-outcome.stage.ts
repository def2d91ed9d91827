import { inspect } from 'node:util';
import { Injectable } from '@nestjs/common';
import { AuditLog } from '#mesh-state';
import { traceIdOf } from '#protocol';
import { Logger, within } from '#service-kit';
import { type AnyCall, type Call, isWrite } from '../call/call.js';
import { type Failed, type Outcome, refusal, unknownOutcome } from '../call/outcome.js';
import type { Handler, Stage } from '../call/stage.js';
import { runWhenStored, succeeds, waitAfterWork } from '../call/storage-wait.js';
import { type RateQuota, SlidingWindows } from '../limits/sliding-windows.js';
import { CallMetrics } from './call-metrics.js';
import { callRecord } from './call-record.js';
import { unrecorded } from './unrecorded.js';

/** Anyone can send calls without a key. A sample shows that they do, and the metrics count all. */
const KEYLESS_RECORDS: RateQuota = {
  id: 'keyless',
  scope: 'key',
  calls: 100,
  per_ms: 10 * 60 * 1000,
};

/** Puts the outcome of every call in the audit trail and the metrics. */
@Injectable()
export class RecordOutcome implements Stage<Call> {
  private readonly windows = new SlidingWindows();

  constructor(
    private readonly auditLog: AuditLog,
    private readonly metrics: CallMetrics,
    private readonly logger: Logger,
  ) {}

  handle(call: AnyCall, next: Handler<Call>): Promise<Outcome> {
    return call.parent ? this.recordNested(call, next) : this.recordReply(call, next);
  }

  /** Only the reply's record is waited for. The audit log reports a failure itself. */
  private async recordNested(call: AnyCall, next: Handler<Call>): Promise<Outcome> {
    const outcome = await next(call);
    this.metrics.observe(call, outcome);
    const recorded = succeeds(this.auditLog.append(callRecord('step', call, outcome)));
    // A fallback shares `onStored` with the call that it replaces, which runs the callbacks.
    if (call.parent?.role !== 'fallback') void runWhenStored(call, recorded);
    return outcome;
  }

  /** Holds the reply back until its audit record is durable. */
  private async recordReply(call: Call, next: Handler<Call>): Promise<Outcome> {
    const outcome = await next(call).catch((error: unknown) => this.unexpected(call, error));

    const recorded = this.record(call, outcome);
    if (call.onStored.length > 0) void runWhenStored(call, recorded);

    const sent = (await within(waitAfterWork(call), recorded))
      ? outcome
      : unrecorded(outcome, isWrite(call), this.auditLog.outage);
    if (!call.replayOf) this.metrics.observe(call, sent);
    return sent;
  }

  private record(call: AnyCall, outcome: Outcome): Promise<boolean> {
    if (!call.key && this.windows.take([KEYLESS_RECORDS], Date.now()))
      return Promise.resolve(false);
    const record = callRecord(call.replayOf ? 'shadow' : 'reply', call, outcome);
    return succeeds(this.auditLog.append(record));
  }

  private unexpected(call: Call, error: unknown): Failed {
    const err = call.mask.values.size > 0 ? call.mask.text(inspect(error)) : error;
    const trace_id = traceIdOf(call.headers.traceparent);
    this.logger.error({ err, request_id: call.requestId, trace_id }, 'The call path failed');
    const cause = 'The router failed; its log has the cause under this request id.';
    const failed = refusal('UNAVAILABLE', cause);
    return isWrite(call) ? { ...failed, ran: 'maybe', error: unknownOutcome(cause) } : failed;
  }
}
