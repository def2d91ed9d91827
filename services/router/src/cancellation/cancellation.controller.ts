import { Controller } from '@nestjs/common';
import { type Actor, Operation } from '#mesh-state';
import type { ParsedRequest } from '#protocol';
import { JobCalls } from '../runs/job-calls.js';
import { cancellationIdOf, CancelledCalls } from './cancelled-calls.js';

@Controller()
export class CancellationController {
  constructor(
    private readonly cancelled: CancelledCalls,
    private readonly jobCalls: JobCalls,
  ) {}

  @Operation('calls.cancel')
  cancel({ key }: Actor, { call_id, job }: ParsedRequest<'calls.cancel'>): null {
    this.cancelled.cancel(cancellationIdOf(key.caller, call_id));
    if (job) this.jobCalls.cancel(key.caller, call_id);
    return null;
  }
}
