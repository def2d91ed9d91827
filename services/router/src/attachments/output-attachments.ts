import { Injectable } from '@nestjs/common';
import type { ValidCall } from '../call/call.js';
import { asFailedWrite, asRefusal, type Outcome } from '../call/outcome.js';
import type { Skill } from '../skills/skill.js';
import { invalidOutput } from '../validation/validate-output.stage.js';
import { CallAttachments, type Use } from './call-attachments.js';
import { keepUntil, useOf } from './call-use.js';

/** Withholds an output that names an attachment which its caller could not download. */
@Injectable()
export class OutputAttachments {
  constructor(private readonly attachments: CallAttachments) {}

  /** The outcome, with the true name, type and size of each attachment. */
  async check(outcome: Outcome, call: ValidCall): Promise<Outcome> {
    const use = { ...useOf(call), keepUntil: keepUntil(call), reader: invokerOf(call) };
    return this.checkFor(use, outcome, call.skill);
  }

  async checkFor(use: Use, outcome: Outcome, skill: Skill): Promise<Outcome> {
    if (!outcome.ok || !skill.outputAttachments) return outcome;
    try {
      const found = await this.attachments.resolve(
        skill.outputAttachments,
        outcome.output.value,
        use,
      );
      if (!found.ok) return invalidOutput(outcome, skill, found.violations);
      if (found.hashes.length === 0) return outcome;
      const output = outcome.output.with(found.value);
      return { ...outcome, output, attachments: found.hashes, personal: true };
    } catch (error) {
      const failed = { ...asRefusal(error), ran: 'yes', verdict: 'excused' } as const;
      return skill.contract.effect === 'write' ? asFailedWrite(failed) : failed;
    }
  }
}

/** The request that invoked this call. A file from the cache or from a job was not made under its id. */
function invokerOf({ parent, run }: ValidCall): string | undefined {
  if (parent?.call.skill.mayInvoke) return parent.call.requestId;
  return run?.isJob() ? run.record.request.parent : undefined;
}
