import { Injectable } from '@nestjs/common';
import type { ValidCall } from '../call.js';
import { type Outcome, refusal } from '../outcome.js';
import type { Handler, Stage } from '../stage.js';

/** The mesh cannot grant approvals, so a contract that asks for one is kept by refusing the call. */
@Injectable()
export class RequireApproval implements Stage<ValidCall> {
  handle(call: ValidCall, next: Handler<ValidCall>): Outcome | Promise<Outcome> {
    const { name, risk, approval } = call.skill.contract;
    const needsOperator = risk === 'high' || approval === 'operator';
    const needsUser = approval === 'user' && !call.key.unattended;
    if (!needsOperator && !needsUser) return next(call);

    const approver = needsOperator ? 'an operator' : 'the user';
    return refusal(
      'APPROVAL_REQUIRED',
      `${name} needs the approval of ${approver}, which this release of Skillbus cannot take. ` +
        'It did not run.',
    );
  }
}
