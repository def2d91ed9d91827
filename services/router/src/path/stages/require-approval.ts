import { Injectable } from '@nestjs/common';
import type { Contract } from '#contract';
import type { KeyInfo } from '#protocol';
import type { ValidCall } from '../call.js';
import { type Outcome, refusal } from '../outcome.js';
import type { Handler, Stage } from '../stage.js';

/** The mesh cannot grant approvals, so a contract that asks for one is kept by refusing the call. */
@Injectable()
export class RequireApproval implements Stage<ValidCall> {
  handle(call: ValidCall, next: Handler<ValidCall>): Outcome | Promise<Outcome> {
    const { name } = call.skill.contract;
    const approver = approverOf(call.skill.contract, call.key);
    if (!approver) return next(call);

    return refusal(
      'APPROVAL_REQUIRED',
      `${name} needs the approval of ${approver}, which this release of Skillbus cannot take. ` +
        'It did not run.',
    );
  }
}

export function approverOf({ risk, approval }: Contract, key: KeyInfo): string | undefined {
  if (risk === 'high' || approval === 'operator') return 'an operator';
  return approval === 'user' && !key.unattended ? 'the user' : undefined;
}
