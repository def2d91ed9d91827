import { Injectable } from '@nestjs/common';
import { Authenticator, Catalog } from '#mesh-state';
import { refusalIfDisabled } from '../auth/authorize.stage.js';
import { type Failed, refusal } from '../call/outcome.js';
import type { JobRecord } from './run-record.js';

@Injectable()
export class JobRules {
  constructor(
    private readonly catalog: Catalog,
    private readonly authenticator: Authenticator,
  ) {}

  /** Why a job may begin no further work. What it has done can still be undone. */
  reasonToStop({ request, cancelled_by, expires_at }: JobRecord): Failed | undefined {
    if (cancelled_by) {
      return refusal('CALL_CANCELLED', `The job was cancelled by ${cancelled_by.name}.`);
    }
    if (Date.now() >= expires_at) {
      return refusal('TIMEOUT', `${request.skill} did not finish within its timeout.`);
    }
    if (!this.authenticator.mayContinueJobs(request.key)) {
      return refusal('FORBIDDEN', 'The key that started this job has ended, so the job stopped.');
    }
    return refusalIfDisabled(this.catalog, request.skill);
  }
}
