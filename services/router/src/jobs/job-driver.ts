import type { JsMsg } from '@nats-io/jetstream';
import { Injectable } from '@nestjs/common';
import { Catalog } from '#mesh-state';
import { Lifecycle, Logger, pause } from '#service-kit';
import { type Outcome, refusal } from '../call/outcome.js';
import { CallPath } from '../path/call-path.js';
import { withUndoReport } from '../pipelines/undo-report.js';
import { JobTimers } from '../runs/job-timers.js';
import type { JobRecord, Wait } from '../runs/run-record.js';
import { RunStore } from '../runs/run-store.js';
import { type Run, RunInterrupted } from '../runs/run.js';
import { SkillDirectory } from '../skills/skill-directory.js';
import { type RestoredCall, restoreCall } from './job-call.js';
import { JobClaims } from './job-claims.js';
import { JobEnding } from './job-ending.js';
import { JobMetrics } from './job-metrics.js';

/** A shorter wait is cheaper to sit out than to set a timer for. */
const SHORTEST_TIMER_MS = 1500;
const RENEW_EVERY_MS = 60 * 60 * 1000;
const PAUSE_AFTER_CONFLICT_MS = 100;
const PAUSE_AFTER_ERROR_MS = 2000;
/** The latest are the most telling, and each may have logs. */
const MAX_ATTEMPTS_KEPT = 10;

/**
 * Drives one job under one message of the queue, until the job ends or has to wait. The message is
 * acknowledged only then, so the broker hands it to another router if this one dies.
 */
@Injectable()
export class JobDriver {
  constructor(
    private readonly store: RunStore,
    private readonly timers: JobTimers,
    private readonly path: CallPath,
    private readonly directory: SkillDirectory,
    private readonly catalog: Catalog,
    private readonly claims: JobClaims,
    private readonly ending: JobEnding,
    private readonly metrics: JobMetrics,
    private readonly lifecycle: Lifecycle,
    private readonly logger: Logger,
  ) {}

  /** Never rejects. */
  async drive(message: JsMsg): Promise<void> {
    const id = message.string();
    try {
      const stored = await this.store.readJob(id);
      const { lease = 0, ended_at } = stored?.record ?? {};
      // A later message has taken this one's place.
      if (stored && ended_at === undefined && lease <= message.seq) {
        if (lease === message.seq) this.metrics.takeovers.inc();
        stored.record.lease = message.seq;
        await this.hold(this.store.open(stored, stored.record.request.key.caller.id));
      }
      message.ack();
    } catch (error) {
      await this.release(message, error).catch(() => undefined);
    }
  }

  private async hold(run: Run<JobRecord>): Promise<void> {
    const { record } = run;
    const renew = (): void => void this.claims.renew(record).catch(() => undefined);
    const renewing = setInterval(renew, RENEW_EVERY_MS);
    try {
      await this.claims.renew(record);
      const call = await this.restore(run);
      const wait = record.outcome ? undefined : await this.advance(call);
      if (wait) await this.timers.saveWithTimer(run, wakeTimeOf(record, wait));
      else await this.ending.announce(call);
      for (const callback of call.onStored) callback();
    } finally {
      clearInterval(renewing);
    }
  }

  private async restore(run: Run<JobRecord>): Promise<RestoredCall> {
    const { skill, version } = run.record.request;
    if (!this.directory.find(skill, version)) await this.catalog.confirm();
    return restoreCall(run, this.directory.find(skill, version), this.path.runNested);
  }

  /** Gives the wait that needs a timer, or else stores the job's outcome. */
  private async advance(call: RestoredCall): Promise<Wait | undefined> {
    const { run } = call;
    const { record } = run;
    const { stopping } = this.lifecycle;
    for (;;) {
      const earlier = record.wait;
      const outcome = await this.runStages(call);
      // A pass that ends early leaves the wait of the pass before it.
      if (record.wait === earlier) record.wait = undefined;
      record.attempts.splice(0, record.attempts.length - MAX_ATTEMPTS_KEPT);
      const { wait } = record;
      if (!wait) return this.ending.decide(call, outcome).then(() => undefined);

      const time = wakeTimeOf(record, wait) - Date.now();
      if (time > SHORTEST_TIMER_MS || stopping.aborted) return wait;
      // A job that no executor has taken yet has nothing new to save.
      if (record.has_begun) await run.save();
      for (const callback of call.onStored.splice(0)) callback();
      await pause(time, stopping);
    }
  }

  private async runStages(call: RestoredCall): Promise<Outcome> {
    const { record } = call.run;
    const { skill, version } = record.request;
    // It may have gone to another version before it began.
    const found = this.directory.find(skill, version);
    if (found) return this.path.runJob(Object.assign(call, { skill: found }));
    const gone = refusal('SKILL_NOT_FOUND', `The mesh no longer has ${skill} ${version}.`);
    return withUndoReport(gone, record.steps);
  }

  private async release(message: JsMsg, error: unknown): Promise<void> {
    const reason = error instanceof RunInterrupted ? error.reason : undefined;
    if (reason === 'stopping') message.nak();
    else if (reason === 'lost') {
      // The broker may have given this same message to the winner, which must be left to hold it.
      const winner = await this.store.readJob(message.string());
      if (winner?.record.lease !== message.seq) message.nak(PAUSE_AFTER_CONFLICT_MS);
    } else {
      this.logger.warn({ job: message.string() }, `A job will be tried again: ${String(error)}`);
      message.nak(PAUSE_AFTER_ERROR_MS);
    }
  }
}

function wakeTimeOf({ expires_at, failure }: JobRecord, { until }: Wait): number {
  const timeout = failure || expires_at <= Date.now() ? Infinity : expires_at;
  return Math.min(until, timeout);
}
