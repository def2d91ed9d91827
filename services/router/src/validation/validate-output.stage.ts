import { Injectable } from '@nestjs/common';
import type { Violation } from '#contract';
import { meshError } from '#protocol';
import type { ValidCall } from '../call/call.js';
import { listViolations } from '../call/messages.js';
import { asFailedWrite, type Failed, type Outcome } from '../call/outcome.js';
import type { Handler, Stage } from '../call/stage.js';
import type { Skill } from '../skills/skill.js';

@Injectable()
export class ValidateOutput implements Stage<ValidCall> {
  handle(call: ValidCall, next: Handler<ValidCall>): Promise<Outcome> {
    return next(call).then((outcome) => validateOutput(outcome, call.skill));
  }
}

/** The outcome, unless its output breaks the skill's contract. Errors have no schema to break. */
export function validateOutput(outcome: Outcome, skill: Skill): Outcome {
  if (!outcome.ok) return outcome;
  const details = skill.checkOutput(outcome.output.value);
  return details.length === 0 ? outcome : invalidOutput(outcome, skill, details);
}

export function invalidOutput(outcome: Outcome, skill: Skill, details: Violation[]): Failed {
  const { name, effect } = skill.contract;
  const message = `The output of ${name} breaks its contract and is withheld. ${listViolations(details)}`;
  const failed: Failed = {
    ok: false,
    error: meshError('INVALID_OUTPUT', message, { details }),
    ran: 'yes',
    remedy: 'fallback',
    verdict: 'faulty',
    diagnosis: message,
    fallback: outcome.fallback,
    logs: outcome.logs,
  };
  return effect === 'write' ? asFailedWrite(failed) : failed;
}
