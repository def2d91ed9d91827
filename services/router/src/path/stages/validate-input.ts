import { Injectable } from '@nestjs/common';
import { learn, type ResolvedCall, type ValidCall } from '../call.js';
import { listViolations } from '../list-violations.js';
import { type Outcome, refusal } from '../outcome.js';
import type { Handler, Stage } from '../stage.js';

@Injectable()
export class ValidateInput implements Stage<ResolvedCall, ValidCall> {
  handle(call: ResolvedCall, next: Handler<ValidCall>): Outcome | Promise<Outcome> {
    const checked = call.skill.checkInput(call.sent);
    if (checked.ok) return next(learn(call, { input: checked.value }));

    const details = checked.violations;
    const message = `The input does not fit ${call.name}. ${listViolations(details)} Correct it and call again.`;
    return refusal('INVALID_INPUT', message, { details });
  }
}
