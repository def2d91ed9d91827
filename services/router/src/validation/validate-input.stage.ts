import { Injectable } from '@nestjs/common';
import type { AttachmentMapper, Violation } from '#contract';
import { parseJson, parsePointer } from '#json';
import { CallAttachments } from '../attachments/call-attachments.js';
import { useOf } from '../attachments/call-use.js';
import { extendCall, type ResolvedCall, type ValidCall } from '../call/call.js';
import { listViolations } from '../call/messages.js';
import { type Failed, type Outcome, refusal } from '../call/outcome.js';
import type { Handler, Stage } from '../call/stage.js';
import { Payload } from '../payload.js';

@Injectable()
export class ValidateInput implements Stage<ResolvedCall, ValidCall> {
  constructor(private readonly attachments: CallAttachments) {}

  handle(call: ResolvedCall, next: Handler<ValidCall>): Outcome | Promise<Outcome> {
    const refused = call.hasLongNumbers ? readLongNumbers(call) : undefined;
    if (refused) return refused;
    const mapper = call.skill.inputAttachments;
    return mapper ? this.checkWithAttachments(call, mapper, next) : this.check(call, next);
  }

  /** From here on, each attachment has its true name, type and size, whatever the caller said. */
  private async checkWithAttachments(
    call: ResolvedCall,
    mapper: AttachmentMapper,
    next: Handler<ValidCall>,
  ): Promise<Outcome> {
    const found = await this.attachments.resolve(mapper, call.sent.value, useOf(call));
    if (!found.ok) return invalidInput(call, found.violations);
    const sent = call.sent.with(found.value);
    return this.check(extendCall(call, { sent, attachments: found.hashes }), next);
  }

  private check(call: ResolvedCall, next: Handler<ValidCall>): Outcome | Promise<Outcome> {
    const checked = call.skill.checkInput(call.sent.value);
    if (checked.ok) return next(extendCall(call, { input: checked.value }));
    return invalidInput(call, checked.violations);
  }
}

export function invalidInput({ name }: ResolvedCall, details: Violation[]): Failed {
  const message = `The input does not fit ${name}. ${listViolations(details)} Correct it and call again.`;
  return refusal('INVALID_INPUT', message, { details });
}

/** Reads the body again, now that a schema can say which of its long numbers have a place. */
function readLongNumbers(call: ResolvedCall): Failed | undefined {
  const numbers = call.skill.inputNumbers();
  const parsed = parseJson(call.body, numbers.readInput);
  if (parsed.ok) extendCall(call, { sent: new Payload(parsed.value) });
  if (parsed.ok || parsed.fault !== 'inexact') return undefined;

  const details = parsed.numbers.map(({ path }) => {
    const cure = numbers.takesString(parsePointer(path))
      ? 'Send it as a string'
      : 'Send at most 15 digits. If it is an id, the contract must give its field `format: bigint`';
    return { path, message: `has more digits than a number can hold. ${cure}` };
  });
  return refusal('INVALID_INPUT', listViolations(details), { details });
}
