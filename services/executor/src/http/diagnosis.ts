import { Mask } from '../calls/mask.js';
import type { Exchange, Interruption } from './exchange.js';

const EXCERPT_LENGTH = 500;
const SEARCHED_BYTES = 64 * 1024;

const INTERRUPTIONS = {
  deadline: 'the deadline passed',
  connect_timeout: 'the connect timeout passed',
  response_timeout: 'the response timeout passed',
  too_large: 'the body is larger than SKILLBUS_UPSTREAM_MAX_RESPONSE_BYTES',
};

export interface Discretion {
  /** Secrets and sensitive values. */
  masked: string[];
  showPath: boolean;
}

/** What happened, for operators. The query is always left out. */
export function diagnose(result: Exchange, { masked, showPath }: Discretion): string {
  const { method, url } = result.request;
  const target = `${method} ${url.origin}${showPath ? url.pathname : ''}`;
  if (result.stage !== 'answered') {
    const stage = result.stage === 'unsent' ? 'was not sent' : 'got no answer';
    return `${target} ${stage}: ${explain(result.interruption)}`;
  }

  const { status, body, interruption } = result.response;
  const answer = `${target} answered ${status}`;
  if (interruption) return `${answer}, but ${explain(interruption)}`;
  if (status >= 300 && status < 400) {
    return `${answer}, a redirect that leaves the origin, repeats a write or is one too many`;
  }
  return body.length > 0 ? `${answer}: ${excerpt(body, masked)}` : answer;
}

function explain(interruption: Interruption): string {
  if (!('error' in interruption)) return INTERRUPTIONS[interruption.kind];
  const { code, message } = interruption.error as NodeJS.ErrnoException;
  return [message, code && `(${code})`].filter(Boolean).join(' ');
}

/** Masked before it is cut, as half of a secret would not be recognised later. */
function excerpt(body: Buffer, masked: string[]): string {
  const text = new Mask(masked).text(body.toString('utf8', 0, SEARCHED_BYTES));
  return text.length > EXCERPT_LENGTH ? `${text.slice(0, EXCERPT_LENGTH)}…` : text;
}
