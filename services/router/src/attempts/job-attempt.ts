import { randomUUID } from 'node:crypto';
import type { JobProgress, RunRequest } from '#protocol';
import { pause } from '#service-kit';
import { isWrite, type JobCall } from '../call/call.js';
import type { FollowedAttempt, HandlerRequest } from '../call/followed-attempt.js';
import type { Failed } from '../call/outcome.js';
import type { JobSteps } from '../pipelines/job-steps.js';
import type { JobRules } from '../runs/job-rules.js';
import type { JobTimers } from '../runs/job-timers.js';
import type { HandlerRecord } from '../runs/run-record.js';
import { RunInterrupted } from '../runs/run.js';
import type { InvocationAnswer } from './handler-steps.js';
import { JobInvocations } from './job-invocations.js';

/** Each save writes the whole record, so a large one shows its progress less often. */
const PROGRESS_EVERY_MS = 250;
const PROGRESS_BYTES_PER_MS = 200;

/** An executor that has just reconnected to the broker needs a moment to listen again. */
const ABSENT_POLLS = 10;
/** An executor that is silent may only be paused. That is worth waiting out if nobody can take over. */
const SILENT_POLLS = { repeatable: 1, other: 7 };

export interface JobAttemptServices {
  steps: JobSteps;
  rules: JobRules;
  timers: JobTimers;
  stopping: AbortSignal;
  maxPayloadBytes: number;
}

/** An attempt at the job of a code or MCP skill. All that its handler asks for is saved first. */
export class JobAttempt implements FollowedAttempt {
  readonly isSent: boolean;
  readonly handler: HandlerRecord;
  /** Why it was stopped before its handler was entered. */
  refusal?: Failed;
  private readonly record: NonNullable<HandlerRecord['attempt']>;
  private readonly interruption = new AbortController();
  private readonly over = new AbortController();
  private readonly invocations: JobInvocations;
  private readonly underWay = new Set<Promise<unknown>>();
  private isProgressDue = false;
  private readonly onStopping = (): void => this.interruption.abort(new RunInterrupted('stopping'));

  constructor(
    private readonly call: JobCall,
    private readonly services: JobAttemptServices,
  ) {
    const job = call.run.record;
    this.handler = job.handler ??= { failures: 0, losses: 0 };
    this.isSent = this.handler.attempt !== undefined;
    this.record = this.handler.attempt ??= { id: randomUUID(), steps: {} };
    this.invocations = new JobInvocations(call, this.record, {
      ...services,
      over: this.over.signal,
      mayStart: () => {
        // The handler goes on under another router, which must find its steps as they are.
        this.interrupted.throwIfAborted();
        return !this.over.signal.aborted && !services.rules.reasonToStop(job);
      },
    });
    services.stopping.addEventListener('abort', this.onStopping);
    if (services.stopping.aborted) this.onStopping();
  }

  get id(): string {
    return this.record.id;
  }

  get isStarted(): boolean {
    return this.record.is_started === true;
  }

  get job(): NonNullable<RunRequest['job']> {
    const repeatable = !isWrite(this.call) || this.call.skill.contract.idempotent;
    return { id: this.call.requestId, repeatable, checkpoint_json: this.handler.checkpoint_json };
  }

  get canMove(): boolean {
    return this.job.repeatable || this.handler.is_resumable === true;
  }

  get isCancelled(): boolean {
    return (this.call.run.record.cancelled_by ?? this.refusal) !== undefined;
  }

  get interrupted(): AbortSignal {
    return this.interruption.signal;
  }

  get patience(): FollowedAttempt['patience'] {
    const silent = this.canMove || !this.isStarted ? SILENT_POLLS.repeatable : SILENT_POLLS.other;
    return { absent: this.isStarted ? ABSENT_POLLS : 0, silent };
  }

  answer(
    request: HandlerRequest,
    unanswered: ReadonlySet<number>,
  ): Promise<InvocationAnswer | undefined> {
    const answering = this.serve(request, unanswered);
    const forget = (): boolean => this.underWay.delete(answering);
    this.underWay.add(answering);
    answering.then(forget, forget);
    return answering;
  }

  noteProgress(progress: JobProgress): void {
    this.call.run.record.progress = progress;
    if (!this.isProgressDue) void this.saveProgress();
  }

  noteRival(): void {
    void this.save();
  }

  /** Waits for the steps that are running. Those that only wait are given up, unless it was interrupted. */
  async close(interruption?: unknown): Promise<void> {
    if (interruption) this.interruption.abort(interruption);
    this.services.stopping.removeEventListener('abort', this.onStopping);
    this.over.abort();
    await Promise.allSettled(this.underWay);
  }

  private async serve(
    request: HandlerRequest,
    unanswered: ReadonlySet<number>,
  ): Promise<InvocationAnswer | undefined> {
    const { run, skill } = this.call;
    switch (request.kind) {
      case 'invoke':
        return this.invocations.invoke(request);
      case 'start':
        this.refusal = this.services.rules.reasonToStop(run.record);
        if (this.refusal) return undefined;
        this.record.is_started = run.record.has_begun = true;
        Object.assign(run.record.request, {
          version: skill.contract.version,
          fingerprint: skill.fingerprint,
        });
        break;
      case 'checkpoint':
        Object.assign(this.handler, {
          checkpoint_json: request.json,
          is_resumable: request.resumable,
        });
        this.invocations.markCheckpoint(unanswered);
    }
    await run.save();
    return {};
  }

  private async saveProgress(): Promise<void> {
    const { run, body } = this.call;
    const { record } = run;
    this.isProgressDue = true;
    for (let saved; saved !== record.progress && !this.over.signal.aborted;) {
      saved = record.progress;
      await this.save();
      const bytes = body.length + run.bytes + (this.handler.checkpoint_json?.length ?? 0);
      await pause(Math.max(PROGRESS_EVERY_MS, bytes / PROGRESS_BYTES_PER_MS), this.over.signal);
    }
    this.isProgressDue = false;
  }

  private save(): Promise<void> {
    return this.call.run.save().catch((error: unknown) => this.interruption.abort(error));
  }
}
