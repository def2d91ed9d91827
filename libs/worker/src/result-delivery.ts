import { randomUUID } from 'node:crypto';
import pRetry from 'p-retry';
import type { NatsConnection } from '@nats-io/transport-node';
import {
  encodeRunResult,
  type LateResult,
  MEBIBYTE,
  RESULT_STORED,
  type RunRequest,
  type RunResult,
  SkillbusError,
  storedResultsSubject,
} from '#protocol';
import type { Incoming, Requester } from '#transport';
import { InFlightMap } from '#transport/in-flight';
import type { Logger } from './run.js';

const ACKNOWLEDGEMENT_TIMEOUT_MS = 5000;
/** A router stops waiting at the deadline, and has stored what it got by this much later. */
const AFTER_DEADLINE_MS = 1000;
const MAX_LATE_RESULTS = 10_000;
const MAX_LATE_BYTES = 64 * MEBIBYTE;
const KEEP_TRYING_MS = 5 * 60_000;

export interface Broker {
  connection: NatsConnection;
  requester: Requester;
  ask(subject: 'mesh.late', late: LateResult): Promise<unknown>;
}

/**
 * Sends a result to the router that asked. That router must acknowledge the result of a write. If it
 * does not, the result is reported to any router, as a late result, until one has stored it.
 */
export class ResultDelivery {
  private readonly closed = new AbortController();
  private readonly executor = randomUUID();
  private readonly held = new InFlightMap<number, () => void>();
  private nextId = 0;
  private lateResults = 0;
  private lateBytes = 0;

  constructor(
    domain: string,
    private readonly broker: Broker,
    private readonly logger: Logger,
  ) {
    broker.connection.subscribe(storedResultsSubject(domain, this.executor), {
      callback: (error, message) => {
        if (!error) for (const id of message.json<number[]>()) this.held.get(id)?.();
      },
    });
  }

  async deliver(message: Incoming, request: RunRequest, result: RunResult): Promise<void> {
    if (request.ticket === undefined) {
      message.respond(encodeRunResult(result));
      return;
    }
    const isStored = await (message.reply
      ? this.answerAlone(message.reply, result)
      : this.answerInBatch(message, request, result));
    if (!isStored) await this.reportLate(request, result);
  }

  close(): void {
    this.closed.abort();
  }

  /** Gives whether the router acknowledged the result. */
  private async answerAlone(reply: string, result: RunResult): Promise<boolean> {
    const options = { timeoutMs: ACKNOWLEDGEMENT_TIMEOUT_MS };
    const delivery = await this.broker.requester.send(reply, encodeRunResult(result), options);
    return delivery.status === 'answered' && delivery.message.string() === RESULT_STORED;
  }

  /** Gives whether the router acknowledged the result. */
  private answerInBatch(
    message: Incoming,
    { deadline }: RunRequest,
    result: RunResult,
  ): Promise<boolean> {
    const id = this.nextId++;
    message.respond(encodeRunResult({ ...result, held: { executor: this.executor, id } }));
    const waitMs = Math.min(ACKNOWLEDGEMENT_TIMEOUT_MS, deadline + AFTER_DEADLINE_MS - Date.now());
    return new Promise((resolve) => {
      const settle = (isStored: boolean): void => {
        clearTimeout(timer);
        this.held.delete(id);
        resolve(isStored);
      };
      const timer = setTimeout(settle, Math.max(0, waitMs), false);
      this.held.set(id, () => settle(true));
    });
  }

  /** Does nothing for a read. */
  async reportLate(request: RunRequest, result: RunResult): Promise<void> {
    const { request_id, ticket, sensitive_values } = request;
    if (ticket === undefined) return;
    const late: LateResult = { ticket, result, sensitive_values };
    const bytes = Buffer.byteLength(JSON.stringify(late));
    this.lateResults++;
    this.lateBytes += bytes;
    const hasRoom = this.lateResults <= MAX_LATE_RESULTS && this.lateBytes <= MAX_LATE_BYTES;
    try {
      await pRetry(() => this.broker.ask('mesh.late', late), {
        retries: hasRoom ? Infinity : 0,
        minTimeout: 100,
        maxTimeout: 2000,
        randomize: true,
        maxRetryTime: KEEP_TRYING_MS,
        signal: this.closed.signal,
        shouldRetry: ({ error }) => error instanceof SkillbusError && error.body.retryable,
      });
    } catch (err) {
      this.logger.error(
        { err, request_id, status: late.result.status },
        'No router stored the result of this write, so its outcome stays unknown',
      );
    } finally {
      this.lateResults--;
      this.lateBytes -= bytes;
    }
  }
}
