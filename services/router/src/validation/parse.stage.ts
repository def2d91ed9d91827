import { Injectable } from '@nestjs/common';
import { MAX_JSON_DEPTH, type ParsedJson, parseJson } from '#json';
import { findHeaderProblem } from '#protocol';
import { type AuthenticatedCall, extendCall, type ParsedCall } from '../call/call.js';
import { type Failed, type Outcome, refusal } from '../call/outcome.js';
import type { Handler, Stage } from '../call/stage.js';
import { Payload } from '../payload.js';

/** Kept back from the caller's time, so that the reply is recorded and on its way by the deadline. */
const REPLY_RESERVE_MS = 50;
/** A multipart body starts with two, before its boundary. */
const DASH = 0x2d;

/** Reads the headers and the body. */
@Injectable()
export class Parse implements Stage<AuthenticatedCall, ParsedCall> {
  handle(call: AuthenticatedCall, next: Handler<ParsedCall>): Outcome | Promise<Outcome> {
    const { headers, body, receivedAt } = call;
    const fault = findHeaderProblem(headers);
    if (fault) return refusal('BAD_REQUEST', fault);

    const timeout = Number(headers.timeoutMs ?? Infinity);
    const read = extendCall(call, {
      deadline: receivedAt + timeout - Math.min(REPLY_RESERVE_MS, timeout / 10),
      callerSetDeadline: timeout !== Infinity,
    });
    const parsed = parseJson(body.length === 0 ? '{}' : body, ({ isExact }) => {
      extendCall(read, { hasLongNumbers: true });
      return isExact ? 'number' : 'string';
    });
    if (!parsed.ok) return unreadable(parsed, body);
    return next(extendCall(read, { sent: new Payload(parsed.value, parsed.compact) }));
  }
}

function unreadable(parsed: ParsedJson & { ok: false }, body: Uint8Array): Failed {
  if (parsed.fault !== 'malformed') {
    return refusal('TOO_LARGE', `The input nests more than ${MAX_JSON_DEPTH} levels deep.`);
  }
  const isMultipart = body[0] === DASH && body[1] === DASH;
  const message = isMultipart
    ? `The body is a multipart form of ${body.length} bytes, and a skill takes only JSON. ` +
      "Send the skill's input as UTF-8 JSON, and upload a file with POST /v1/attachments."
    : `The body is not valid JSON: ${parsed.message}. Send the skill's input as UTF-8 JSON.`;
  return refusal('BAD_REQUEST', message);
}
