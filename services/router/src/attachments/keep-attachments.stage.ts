import { Injectable } from '@nestjs/common';
import type { AttachmentMapper } from '#contract';
import type { ValidCall } from '../call/call.js';
import type { Outcome } from '../call/outcome.js';
import type { Handler, Stage } from '../call/stage.js';
import { invalidInput } from '../validation/validate-input.stage.js';
import { CallAttachments } from './call-attachments.js';
import { keepUntil, useOf } from './call-use.js';

/** Makes sure that the input's attachments are still there, and stay for as long as the call needs. */
@Injectable()
export class KeepAttachments implements Stage<ValidCall> {
  constructor(private readonly attachments: CallAttachments) {}

  handle(call: ValidCall, next: Handler<ValidCall>): Promise<Outcome> {
    const mapper = call.skill.inputAttachments;
    return mapper ? this.keepDuring(call, mapper, next) : next(call);
  }

  private async keepDuring(
    call: ValidCall,
    mapper: AttachmentMapper,
    next: Handler<ValidCall>,
  ): Promise<Outcome> {
    const keep = (until: number): ReturnType<CallAttachments['resolve']> =>
      this.attachments.resolve(mapper, call.input, { ...useOf(call), keepUntil: until });
    const kept = await keep(keepUntil(call));
    if (!kept.ok) return invalidInput(call, kept.violations);

    const outcome = await next(call);
    // The call comes again once a person has decided, which may take days.
    const approval = outcome.ok ? undefined : outcome.error.approval;
    if (approval) await keep(Date.parse(approval.expires_at)).catch(() => undefined);
    return outcome;
  }
}
