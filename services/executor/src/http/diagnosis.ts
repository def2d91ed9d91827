import { unescape } from 'node:querystring';
import type { Exchange, Interruption } from './exchange.js';

const EXCERPT_LENGTH = 500;

const INTERRUPTIONS = {
  deadline: 'the deadline passed',
  connect_timeout: 'the connect timeout passed',
  response_timeout: 'the response timeout passed',
  too_large: 'the body is larger than SKILLBUS_UPSTREAM_MAX_RESPONSE_BYTES',
};

export interface Discretion {
  /** Values that are masked later, which works only where they appear whole and not encoded. */
  masked: string[];
  showPath: boolean;
}

/** What happened, for operators. The query is always left out. */
export function diagnose(result: Exchange, { masked, showPath }: Discretion): string {
  const { method, url } = result.request;
  const target = `${method} ${url.origin}${showPath ? unescape(url.pathname) : ''}`;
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
  return body.length > 0 ? `${answer}: ${excerpt(body.toString(), masked)}` : answer;
}

function explain(interruption: Interruption): string {
  if (!('error' in interruption)) return INTERRUPTIONS[interruption.kind];
  const { code, message } = interruption.error as NodeJS.ErrnoException;
  return [message, code && `(${code})`].filter(Boolean).join(' ');
}

function excerpt(text: string, masked: string[]): string {
  if (text.length <= EXCERPT_LENGTH) return text;
  const ends = masked.map((value) => {
    const start = text.lastIndexOf(value, EXCERPT_LENGTH - 1);
    return start < 0 ? 0 : start + value.length;
  });
  const end = ends.reduce((a, b) => Math.max(a, b), EXCERPT_LENGTH);
  return `${text.slice(0, end)}…`;
}
