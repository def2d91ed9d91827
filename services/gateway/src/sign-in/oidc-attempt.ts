import type { FastifyReply } from 'fastify';
import type { OidcStart, RequestOf } from '#protocol';
import { redirect } from '../pages/page.js';
import { ATTEMPT_COOKIE } from './cookies.js';

const ATTEMPT_MS = 15 * 60_000;

/** What is to happen when the visitor is back: a session of the console, or only a proof of who they are. */
interface Purpose {
  wants: 'session' | 'proof';
  next: string;
}

export interface Returned extends Purpose {
  answer: RequestOf<'oidc.finish'>;
  secure: boolean;
}

export function sendToProvider(response: FastifyReply, start: OidcStart, purpose: Purpose): void {
  const secure = start.callback_url.startsWith('https:');
  const kept = new URLSearchParams({ ...start.attempt, ...purpose, secure: String(secure) });
  ATTEMPT_COOKIE.set(response, kept.toString(), secure, ATTEMPT_MS);
  redirect(response, start.url);
}

/** Ends the attempt with which the visitor came back. Undefined if this browser has none. */
export function takeAttempt(response: FastifyReply): Returned | undefined {
  const { request } = response;
  const kept = new URLSearchParams(ATTEMPT_COOKIE.read(request));
  const { state, nonce, verifier, wants, next = '', secure } = Object.fromEntries(kept);
  if (!state || !nonce || !verifier) return undefined;
  ATTEMPT_COOKIE.clear(response);
  const query = new URL(request.url, 'http://gateway').search;
  return {
    answer: { query, state, nonce, verifier },
    wants: wants === 'proof' ? wants : 'session',
    next,
    secure: secure === 'true',
  };
}
