import { Injectable } from '@nestjs/common';
import type { RunOutcome, RunRequest, RunResult } from '#protocol';
import { Logger, ServiceConfig } from '#runtime';
import { failure } from '../failure.js';
import type { Run } from '../runner.js';
import { CallRecord } from './call-record.js';
import type { Slot } from './gate.js';
import { Gates } from './gates.js';
import { Masks } from './masks.js';
import { Provisions } from './provisions.js';

/** A run, for a runner whose work can start after it was admitted and outlast its answer. */
export interface SlottedRun extends Run {
  restartClock(): void;
  holdSlotUntil(workEnds: Promise<unknown>): void;
}

/**
 * Runs one kind of skill. A read resolves as soon as its signal is aborted; a write that has begun
 * goes on for a grace period, so that its true outcome can still be stored.
 */
export interface SlottedRunner {
  run(run: SlottedRun): Promise<RunOutcome>;
}

/** What every attempt goes through, whatever runs it: a slot, secrets, a deadline and masking. */
@Injectable()
export class Attempts {
  constructor(
    private readonly gates: Gates,
    private readonly provisions: Provisions,
    private readonly masks: Masks,
    private readonly config: ServiceConfig,
    private readonly logger: Logger,
  ) {}

  async make(request: RunRequest, bytes: number, runner: SlottedRunner): Promise<RunResult> {
    const arrivedAt = Date.now();
    const admission = await this.gates.of(request.skill).enter(request.deadline, bytes);
    const queued_ms = Date.now() - arrivedAt;
    if (admission.status === 'failed') return { ...admission, queued_ms };
    return { ...(await this.runIn(admission, request, runner)), queued_ms };
  }

  private async runIn(
    slot: Slot,
    request: RunRequest,
    runner: SlottedRunner,
  ): Promise<RunOutcome & Pick<RunResult, 'logs'>> {
    const { secrets, variables, lack } = this.provisions.for(request.skill);
    const record = new CallRecord(request, Object.values(secrets), this.masks, this.logger);
    this.masks.remember(request);

    const deadline = new AbortController();
    const timer = setTimeout(() => deadline.abort(), request.deadline - Date.now());
    let workEnds: Promise<unknown> = Promise.resolve();
    const run: SlottedRun = {
      request,
      secrets,
      variables,
      signal: deadline.signal,
      log: (line) => record.log(line),
      conceal: (value) => record.conceal(value),
      restartClock: () => slot.restartClock(),
      holdSlotUntil: (end) => {
        workEnds = end;
      },
    };

    try {
      const outcome = lack ? failure('cannot_start', 'no', lack) : await runner.run(run);
      const closed = record.close(outcome, this.config.maxPayloadBytes);
      return record.logs.length > 0 ? { ...closed, logs: [...record.logs] } : closed;
    } catch (error) {
      return record.close(failure('threw', 'maybe', String(error)), this.config.maxPayloadBytes);
    } finally {
      clearTimeout(timer);
      void workEnds.then(() => slot.release());
    }
  }
}
