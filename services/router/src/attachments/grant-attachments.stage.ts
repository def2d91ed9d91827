import { Injectable } from '@nestjs/common';
import { attachmentsIn } from '#contract';
import { extendCall, type ValidCall } from '../call/call.js';
import type { Outcome } from '../call/outcome.js';
import type { Handler, Stage } from '../call/stage.js';
import { Grants } from './access.js';
import { endOf, keepUntil, useOf } from './call-use.js';
import { OutputAttachments } from './output-attachments.js';

/** Lets an attempt read the attachments of its input and write others, and checks those it returns. */
@Injectable()
export class GrantAttachments implements Stage<ValidCall> {
  constructor(
    private readonly grants: Grants,
    private readonly outputs: OutputAttachments,
  ) {}

  handle(call: ValidCall, next: Handler<ValidCall>): Promise<Outcome> {
    const { inputAttachments, outputAttachments, mayInvoke } = call.skill;
    // A handler may also pass files between the skills that it invokes.
    if (!inputAttachments && !outputAttachments && !mayInvoke) {
      return next(call);
    }
    const granted = extendCall(call, { attachmentGrant: this.grantFor(call) });
    return next(granted).then((outcome) => this.outputs.check(outcome, call));
  }

  private grantFor(call: ValidCall): string {
    const { owner, replayedCaller } = useOf(call);
    return this.grants.sign({
      ...owner,
      domain: call.skill.contract.domain,
      expires_at: endOf(call),
      call: {
        request_id: call.requestId,
        inputs: [
          ...new Set(attachmentsIn(call.skill.inputAttachments, call.input).map(({ id }) => id)),
        ],
        replayed_caller: replayedCaller,
        keep_until: keepUntil(call),
      },
    });
  }
}
