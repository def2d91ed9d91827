import { Injectable } from '@nestjs/common';
import { MAX_JSON_DEPTH, type ParsedJson, parseJson } from '#json';
import { faultInHeaders } from '#protocol';
import { type AuthenticatedCall, learn, type ParsedCall } from '../call.js';
import { type Failed, type Outcome, refusal } from '../outcome.js';
import type { Handler, Stage } from '../stage.js';

/** Kept back from the caller's time, so that the reply is recorded and on its way by the deadline. */
const REPLY_RESERVE_MS = 50;

/** Reads the headers and the body. */
@Injectable()
export class Parse implements Stage<AuthenticatedCall, ParsedCall> {
  handle(call: AuthenticatedCall, next: Handler<ParsedCall>): Outcome | Promise<Outcome> {
    const { headers, body, receivedAt } = call;
    const fault = faultInHeaders(headers);
    if (fault) return refusal('BAD_REQUEST', fault);

    const timeout = Number(headers.timeoutMs ?? Infinity);
    const read = learn(call, {
      user: headers.user,
      deadline: receivedAt + timeout - Math.min(REPLY_RESERVE_MS, timeout / 10),
      hurried: timeout !== Infinity,
    });
    const parsed = parseJson(body.length === 0 ? '{}' : body);
    return parsed.ok ? next(learn(read, { sent: parsed.value })) : unreadable(parsed);
  }
}

function unreadable(parsed: ParsedJson & { ok: false }): Failed {
  switch (parsed.fault) {
    case 'malformed':
      return refusal(
        'BAD_REQUEST',
        `The body is not valid JSON: ${parsed.message}. Send the skill's input as UTF-8 JSON.`,
      );
    case 'too_deep':
      return refusal('TOO_LARGE', `The input nests more than ${MAX_JSON_DEPTH} levels deep.`);
    case 'inexact': {
      const message = 'has more digits than a number can hold. Send it as a string, or shorten it';
      const details = parsed.numbers.map(({ path }) => ({ path, message }));
      const paths = details.map(({ path }) => path).join(', ');
      return refusal('INVALID_INPUT', `The number at ${paths} ${message}.`, { details });
    }
  }
}
