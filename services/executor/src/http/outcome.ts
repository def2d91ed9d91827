import { type HttpImplementation, shorten } from '#contract';
import type { RunFailure, RunOutcome } from '#protocol';
import { failed, misconfigured } from '../run-failed.js';
import type { Exchange, Interruption, UpstreamResponse } from './exchange.js';
import { outputOf } from './output.js';
import { reasonIn, withReason } from './reason.js';
import { charsetOf, encodingOf, decodeBody } from './response-text.js';
import { retryAfterMs } from './retry-after.js';

type ResponseRules = Pick<HttpImplementation, 'errors' | 'error_message' | 'response' | 'receive'>;
type Cause = Pick<RunFailure, 'reason' | 'message'>;

const NOT_JSON: Cause = {
  reason: 'upstream_bad_body',
  message: "The upstream service's answer is not JSON.",
};

const UNREACHABLE: Cause = {
  reason: 'upstream_refused',
  message: 'The upstream service could not be reached.',
};

const INTERRUPTED: Record<Exclude<Interruption['kind'], 'too_large'>, Cause> = {
  deadline: { reason: 'timed_out', message: 'The deadline passed before the upstream answered.' },
  connect_timeout: UNREACHABLE,
  response_timeout: {
    reason: 'upstream_timed_out',
    message: 'The upstream service did not answer in time.',
  },
  error: { reason: 'upstream_lost', message: 'The connection to the upstream service broke.' },
  undecodable: NOT_JSON,
};

/** undici's codes for a request that it will not write, such as one that sets `Transfer-Encoding`. */
const UNSENDABLE = new Set(['UND_ERR_INVALID_ARG', 'UND_ERR_NOT_SUPPORTED']);

/** Wrong credentials, a timeout and a rate limit: the skill's problem, whatever the caller sent. */
const NOT_ABOUT_THE_REQUEST = new Set([401, 407, 408, 429]);

/** A server checks credentials and quotas before it does any work. */
const REFUSED_UNSERVED = new Set([401, 403, 407, 429]);
/** A proxy may give these after it has passed the request on. */
const OF_A_PROXY = new Set([502, 503, 504]);

const MAX_CHARSET_LENGTH = 40;

/** What an exchange means. The router decides by `ran` whether a write may be repeated. */
export function outcomeOf(result: Exchange, rules: ResponseRules): RunOutcome {
  switch (result.stage) {
    case 'unsent':
      return unsent(result.interruption);
    case 'unanswered':
      return failedBy(causeOf(result.interruption), 'maybe');
    case 'answered':
      return answered(result.response, rules);
  }
}

export function isSuccess(status: number): boolean {
  return status >= 200 && status < 300;
}

function causeOf(interruption: Interruption): Cause {
  if (interruption.kind !== 'too_large') return INTERRUPTED[interruption.kind];
  const message =
    `The upstream service's answer is over the limit of ${interruption.maxBytes} bytes. ` +
    'Ask for less, as with a filter or a page size. An operator can raise SKILLBUS_UPSTREAM_MAX_RESPONSE_BYTES.';
  return { reason: 'output_too_large', message };
}

function unsent(interruption: Interruption): RunFailure {
  if (interruption.kind !== 'error') return failedBy(causeOf(interruption), 'no');
  const { code = '', message } = interruption.error as NodeJS.ErrnoException;
  return UNSENDABLE.has(code) ? misconfigured(message).failure : failedBy(UNREACHABLE, 'no');
}

function answered(response: UpstreamResponse, rules: ResponseRules): RunOutcome {
  const { status, interruption } = response;
  if (!isSuccess(status)) return refused(response, rules);
  return interruption ? failedBy(causeOf(interruption), 'yes') : read(response, rules);
}

function refused(response: UpstreamResponse, { errors, error_message }: ResponseRules): RunOutcome {
  const { status, headers } = response;
  const code = errors[status] ?? (isAboutRequest(status) ? errors['4XX'] : undefined);
  const retry_after_ms = retryAfterMs(headers);
  // Any other text is about the server or the skill's credentials, so it is shown only on request.
  const isForCaller = isAboutRequest(status) || (code !== undefined && Boolean(error_message));
  const reason = isForCaller ? reasonIn(response, error_message) : undefined;
  if (code !== undefined) {
    return {
      status: 'declared',
      code,
      message: withReason('', reason) || undefined,
      retry_after_ms,
    };
  }
  const failure = badStatus(status);
  return { ...failure, message: withReason(failure.message, reason), retry_after_ms };
}

function read(response: UpstreamResponse, rules: ResponseRules): RunOutcome {
  if (rules.receive === 'base64') {
    return { status: 'ok', output_json: JSON.stringify(response.body.toString('base64')) };
  }
  let text: string;
  try {
    text = decodeBody(response);
  } catch (error) {
    return failedBy(notText(response, error), 'yes');
  }
  const output_json = outputOf(text, rules);
  return output_json === undefined
    ? failedBy(notJson(response), 'yes')
    : { status: 'ok', output_json };
}

function notText(response: UpstreamResponse, error: unknown): Cause {
  const charset = shorten(charsetOf(response), MAX_CHARSET_LENGTH);
  const cause =
    error instanceof RangeError
      ? 'That charset label is not known. The service must send a label of the WHATWG Encoding Standard, ' +
        'such as utf-8 or shift_jis, or the skill must use "receive: base64".'
      : 'Its Content-Type header must name the charset that it is in.';
  const message = `The upstream service's answer cannot be read as ${charset} text. ${cause}`;
  return { reason: 'upstream_bad_body', message };
}

/** JSON that is read in the wrong encoding looks like no JSON at all. */
function notJson(response: UpstreamResponse): Cause {
  const encoding = encodingOf(response);
  if (encoding === 'utf-8') return NOT_JSON;
  const remedy = encoding === 'utf-16le' ? ' Big-endian text must be labelled utf-16be.' : '';
  const message = `${NOT_JSON.message} It was read as ${encoding}, by the charset in its Content-Type header.${remedy}`;
  return { ...NOT_JSON, message };
}

function isAboutRequest(status: number): boolean {
  return status >= 400 && status < 500 && !NOT_ABOUT_THE_REQUEST.has(status);
}

export function tokenRejected(): RunFailure {
  const message =
    "The upstream service did not take the user's token (HTTP 401), so nothing was done.";
  return failed('token_rejected', 'no', message);
}

export function badStatus(status: number): RunFailure {
  const ran = REFUSED_UNSERVED.has(status) ? 'no' : OF_A_PROXY.has(status) ? 'maybe' : 'yes';
  if (status === 429 || status === 503) {
    const message = `The upstream service is busy (HTTP ${status}).`;
    return failed('upstream_busy', ran, message);
  }
  const reason = isAboutRequest(status) ? 'upstream_rejected' : 'upstream_bad_status';
  const message = REFUSED_UNSERVED.has(status)
    ? `The upstream service denied access (HTTP ${status}), so nothing was done.`
    : `The upstream service answered with HTTP ${status}.`;
  return failed(reason, ran, message);
}

function failedBy(cause: Cause, ran: RunFailure['ran']): RunFailure {
  return { status: 'failed', ran, ...cause };
}
