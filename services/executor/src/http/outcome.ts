import type { HttpImplementation } from '#contract';
import type { RunFailure, RunOutcome } from '#protocol';
import type { Exchange, Interruption, UpstreamResponse } from './exchange.js';
import { type FailureDetails, misconfigured } from './failure.js';
import { outputOf } from './output.js';
import { retryAfterMs } from './retry-after.js';

type Reading = Pick<HttpImplementation, 'errors' | 'response' | 'receive'>;
type Cause = Omit<FailureDetails, 'ran'>;

const NOT_JSON: Cause = {
  reason: 'upstream_bad_body',
  message: "The upstream service's answer is not JSON.",
};

const NOT_TEXT: Cause = {
  reason: 'upstream_bad_body',
  message: "The upstream service's answer is not UTF-8 text.",
};

const UNREACHABLE: Cause = {
  reason: 'upstream_refused',
  message: 'The upstream service could not be reached.',
};

const INTERRUPTED: Record<Interruption['kind'], Cause> = {
  deadline: { reason: 'timed_out', message: 'The deadline passed before the upstream answered.' },
  connect_timeout: UNREACHABLE,
  response_timeout: {
    reason: 'upstream_timed_out',
    message: 'The upstream service did not answer in time.',
  },
  error: { reason: 'upstream_lost', message: 'The connection to the upstream service broke.' },
  too_large: {
    reason: 'output_too_large',
    message: "The upstream service's answer is too large.",
  },
  undecodable: NOT_JSON,
};

/** undici's codes for a request that it will not write, such as one that sets `Transfer-Encoding`. */
const UNSENDABLE = new Set(['UND_ERR_INVALID_ARG', 'UND_ERR_NOT_SUPPORTED']);

/** Wrong credentials, a timeout and a rate limit: the skill's trouble, whatever the caller sent. */
const NOT_ABOUT_THE_REQUEST = new Set([401, 407, 408, 429]);

/** What an exchange means. The router decides by `ran` whether a write may be repeated. */
export function outcomeOf(result: Exchange, reading: Reading): RunOutcome {
  switch (result.stage) {
    case 'unsent':
      return unsent(result.interruption);
    case 'unanswered':
      return failed(INTERRUPTED[result.interruption.kind], 'maybe');
    case 'answered':
      return answered(result.response, reading);
  }
}

export function isSuccess(status: number): boolean {
  return status >= 200 && status < 300;
}

function unsent(interruption: Interruption): RunFailure {
  if (interruption.kind !== 'error') return failed(INTERRUPTED[interruption.kind], 'no');
  const { code = '', message } = interruption.error as NodeJS.ErrnoException;
  return UNSENDABLE.has(code) ? misconfigured(message).failure : failed(UNREACHABLE, 'no');
}

function answered(response: UpstreamResponse, reading: Reading): RunOutcome {
  const { status, headers, body, interruption } = response;
  const code =
    reading.errors[status] ?? (isAboutRequest(status) ? reading.errors['4XX'] : undefined);
  const wait = { retry_after_ms: retryAfterMs(headers) };
  if (code !== undefined) return { status: 'declared', code, ...wait };
  if (!isSuccess(status)) return { ...badStatus(status), ...wait };
  if (interruption) return failed(INTERRUPTED[interruption.kind], 'yes');
  try {
    return { status: 'ok', output_json: outputOf(body, reading) };
  } catch {
    return failed((reading.receive ?? 'json') === 'json' ? NOT_JSON : NOT_TEXT, 'yes');
  }
}

function isAboutRequest(status: number): boolean {
  return status >= 400 && status < 500 && !NOT_ABOUT_THE_REQUEST.has(status);
}

export function badStatus(status: number): RunFailure {
  if (status === 429 || status === 503) {
    const message = `The upstream service is busy (HTTP ${status}).`;
    // A proxy may answer 503 after it has passed the request on.
    return failed({ reason: 'upstream_busy', message }, status === 429 ? 'no' : 'maybe');
  }
  const message = `The upstream service answered with HTTP ${status}.`;
  const reason = isAboutRequest(status) ? 'upstream_rejected' : 'upstream_bad_status';
  return failed({ reason, message }, status === 502 || status === 504 ? 'maybe' : 'yes');
}

function failed(cause: Cause, ran: RunFailure['ran']): RunFailure {
  return { status: 'failed', ran, ...cause };
}
