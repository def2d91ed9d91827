import { Injectable } from '@nestjs/common';
import { parseJson, parsePointer } from '#json';
import { extendCall, type ResolvedCall, type ValidCall } from '../call/call.js';
import { listViolations } from '../call/messages.js';
import { type Failed, type Outcome, refusal } from '../call/outcome.js';
import { Payload } from '../payload.js';
import type { Handler, Stage } from '../call/stage.js';

@Injectable()
export class ValidateInput implements Stage<ResolvedCall, ValidCall> {
  handle(call: ResolvedCall, next: Handler<ValidCall>): Outcome | Promise<Outcome> {
    const refused = call.hasLongNumbers ? readLongNumbers(call) : undefined;
    if (refused) return refused;

    const checked = call.skill.checkInput(call.sent.value);
    if (checked.ok) return next(extendCall(call, { input: checked.value }));

    const details = checked.violations;
    const message = `The input does not fit ${call.name}. ${listViolations(details)} Correct it and call again.`;
    return refusal('INVALID_INPUT', message, { details });
  }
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
