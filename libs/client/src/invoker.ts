import { randomUUID } from 'node:crypto';
import { isSpanContextValid, trace } from '@opentelemetry/api';
import { LRUCache } from 'lru-cache';
import {
  namedApprovalIn,
  type Reply,
  type RequestHeaders,
  runningJobIn,
  traceparentOf,
} from '#protocol';
import { asksForNext, seekDecision } from './approvals.js';
import type { Skillbus } from './client.js';
import type { Channel } from './delivery/channel.js';
import { deliver } from './delivery/deliver.js';
import { replyOf } from './jobs.js';
import type { InvokeOptions, Origin } from './options.js';

/** How long a cancelled job has to stop and undo its steps before its caller is answered anyway. */
const JOB_STOP_MS = 5000;

/** The parts of a client that are not public. */
interface Link {
  channel: Channel;
  patienceMs: number;
  headersFor(origin: Origin): RequestHeaders;
  finishBeforeClosing(sending: Promise<unknown>): void;
}

/** Takes a call to a skill through its approvals and its job, to its last reply. */
export class Invoker {
  /** Bounded by size, as `max` would reserve all its room in each client that the gateway makes. */
  private readonly knownReads = new LRUCache<string, boolean>({
    maxSize: 10_000,
    sizeCalculation: () => 1,
  });

  constructor(
    private readonly client: Skillbus,
    private readonly link: Link,
  ) {}

  async invoke(name: string, json: string, options: InvokeOptions): Promise<Reply<unknown>> {
    const { reply, sentAt } = await this.start(name, json, options);
    const job = runningJobIn(reply);
    return job ? this.follow(job.id, reply, sentAt, options) : reply;
  }

  /** Calls, and calls again after each person's decision. `sentAt` is the time of the last call. */
  async start(
    name: string,
    json: string,
    options: InvokeOptions,
  ): Promise<{ reply: Reply<unknown>; sentAt: number }> {
    const idempotencyKey = options.idempotencyKey ?? randomUUID();
    const send = async (sent: InvokeOptions) => ({
      sentAt: Date.now(),
      reply: await this.call(name, json, idempotencyKey, sent),
    });
    let last = await send(options);
    while (!last.reply.ok) {
      const decided = await seekDecision(this.client, last.reply.error, options);
      if (!decided) break;
      last = await send({ ...options, approvalId: decided.id });
      if (!asksForNext(last.reply, decided)) break;
    }
    return last;
  }

  private async follow(
    id: string,
    known: Reply<unknown>,
    sentAt: number,
    options: InvokeOptions,
  ): Promise<Reply<unknown>> {
    const { timeoutMs = Infinity, waitMs = Infinity, signal, keepJob, onProgress } = options;
    const timeLeft = sentAt + Math.min(timeoutMs, waitMs) - Date.now();
    const reply = await this.client
      .job(id, options, { known })
      .wait({ ...options, waitMs: timeLeft });
    const job = runningJobIn(reply);
    if (!job || !signal?.aborted || keepJob) return reply;

    const cancelled = await this.client.send('jobs.cancel', { id }, options);
    if (!cancelled.ok) return { ...cancelled, error: { ...cancelled.error, job } };
    const stopping = this.client.job(id, options, { known: replyOf(cancelled.output) });
    return stopping.wait({ waitMs: JOB_STOP_MS, onProgress });
  }

  private async call(
    name: string,
    json: string,
    idempotencyKey: string,
    options: InvokeOptions,
  ): Promise<Reply<unknown>> {
    const { timeoutMs, version, approvalId, toolCallId, signal } = options;
    const target = version === undefined ? name : `${name}@${version}`;
    const mayWrite = !this.knownReads.get(target);
    const isModelsWrite = toolCallId !== undefined && mayWrite;
    const callId = options.callId ?? (signal || isModelsWrite ? randomUUID() : undefined);
    const headers: RequestHeaders = {
      ...this.link.headersFor(options),
      version,
      fingerprint: options.fingerprint,
      idempotencyKey,
      toolCallId,
      callId,
      approvalId,
      waitMs: firstWaitOf(options),
      traceparent: options.traceparent ?? activeTraceparent(),
    };

    const cancel = (): void => {
      const job = signal?.aborted && !options.keepJob ? true : undefined;
      if (callId)
        this.link.finishBeforeClosing(this.client.send('calls.cancel', { call_id: callId, job }));
    };
    signal?.addEventListener('abort', cancel);
    const reply = await deliver(
      this.link.channel,
      { address: `invoke.${name}`, headers, body: json },
      { timeoutMs, repeatable: true, mayWrite, patienceMs: this.link.patienceMs, signal },
    );
    signal?.removeEventListener('abort', cancel);
    // A lost copy may wait in a paused router. It must not start once the model's repeat has run.
    const isLost =
      !reply.ok && reply.error.code === 'OUTCOME_UNKNOWN' && !reply.meta.idempotency_key;
    if (isModelsWrite && isLost) cancel();

    if (reply.meta.effect) this.knownReads.set(target, reply.meta.effect === 'read');
    if (!this.knownReads.get(target)) reply.meta.idempotency_key ??= idempotencyKey;
    if (namedApprovalIn(headers)) reply.meta.approval_id = approvalId;
    return reply;
  }
}

/** Only a caller that just waits for a job's end can do without its id at first. */
function firstWaitOf(options: InvokeOptions): string | undefined {
  const { waitMs, waitForOperatorMs, onProgress, onWait, confirm, signal } = options;
  const reason = waitMs ?? waitForOperatorMs ?? onProgress ?? onWait ?? confirm ?? signal;
  return reason === undefined ? undefined : '0';
}

function activeTraceparent(): string | undefined {
  const active = trace.getActiveSpan()?.spanContext();
  return active && isSpanContextValid(active) ? traceparentOf(active) : undefined;
}
