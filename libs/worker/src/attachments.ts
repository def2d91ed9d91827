import type { AskMesh } from '#client/attachments';
import { patiently } from '#client/delivery';
import {
  FINISH_TIMEOUT_MS,
  type GrantedAttachmentRequest,
  type OutputOf,
  type RunOutcome,
  SkillbusError,
} from '#protocol';
import type { Call, Run } from './run.js';
import type { Stage } from './stack.js';

export type AskRouter = (request: GrantedAttachmentRequest, timeoutMs: number) => Promise<unknown>;

/** Gives a call the means to reach its attachments, which only a router can fetch and store. */
export function addAttachments(askRouter: AskRouter): Stage<Call & Run, RunOutcome> {
  return (call, next) => {
    const grant = call.request.attachment_grant;
    if (grant === undefined) return next(call);
    call.attachments = patiently(
      (operation, request) =>
        askRouter({ grant, operation, request }, FINISH_TIMEOUT_MS) as Promise<
          OutputOf<typeof operation>
        >,
    );
    return next(call);
  };
}

export function attachmentsOf({ attachments }: Run): AskMesh {
  if (attachments) return attachments;
  throw SkillbusError.of(
    'FORBIDDEN',
    'To use attachments, give a field of input_schema or output_schema the type "attachment".',
  );
}
