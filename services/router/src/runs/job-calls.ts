import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import type { Caller } from '#protocol';
import type { ValidCall } from '../call/call.js';
import { cancellationIdOf } from '../cancellation/cancelled-calls.js';
import { Jobs } from './jobs.js';

const RECENT = { maxSize: 100_000, sizeCalculation: () => 1, ttl: 10 * 60_000 };

/**
 * Cancels a job by the `Call-Id` of its call, for a caller that has not been told the job's id. Every
 * router hears the cancellation, which may come before the call does.
 */
@Injectable()
export class JobCalls {
  private readonly started = new LRUCache<string, string>(RECENT);
  private readonly cancelled = new LRUCache<string, true>(RECENT);

  constructor(private readonly jobs: Jobs) {}

  remember({ key: { caller }, headers: { callId } }: ValidCall, jobId: string): void {
    if (callId === undefined) return;
    const id = cancellationIdOf(caller, callId);
    this.started.set(id, jobId);
    if (this.cancelled.has(id)) this.cancel(caller, callId);
  }

  cancel(caller: Caller, callId: string): void {
    const id = cancellationIdOf(caller, callId);
    this.cancelled.set(id, true);
    const jobId = this.started.get(id);
    // Like any `calls.cancel`, it promises nothing. `jobs.cancel` does.
    if (jobId) this.jobs.cancel(jobId, caller).catch(() => undefined);
  }
}
