import { Injectable } from '@nestjs/common';
import type { ValidCall } from '../call/call.js';
import { type Outcome, refusal } from '../call/outcome.js';
import type { Handler, Stage } from '../call/stage.js';
import { ApprovalCheck } from './approval-check.js';
import { hasNeededApproval, jobStepOf, needOf } from './needs.js';
import { APPROVAL_NAMES } from './refusals.js';

/** Spends the approvals that a call needs, or else opens the next one and refuses the call. */
@Injectable()
export class RequireApproval implements Stage<ValidCall> {
  constructor(private readonly approvals: ApprovalCheck) {}

  handle(call: ValidCall, next: Handler<ValidCall>): Outcome | Promise<Outcome> {
    if (hasNeededApproval(call)) return next(call);
    // Outside a job, a nested call or a replay opens no approval, as nobody would be told of it.
    if ((call.parent ?? call.replayOf) && !jobStepOf(call)) {
      const [{ by }] = needOf(call).rules;
      return refusal(
        'APPROVAL_REQUIRED',
        `${call.name} needs ${APPROVAL_NAMES[by]} for each call.`,
      );
    }
    return this.approvals.require(call, next);
  }
}
