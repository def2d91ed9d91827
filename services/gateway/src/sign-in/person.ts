import type { FastifyReply, FastifyRequest } from 'fastify';
import { PERSON_PROOF_MS } from '#protocol';
import { redirect } from '../pages/page.js';
import { PERSON_COOKIE } from './cookies.js';

export const PERSON_PATH = '/auth/person';

/** Says who is at the browser. The gateway cannot read it: a router or the registry does. */
export function proofOf(request: FastifyRequest): string | undefined {
  return PERSON_COOKIE.read(request);
}

/** Has the visitor sign in, and then come back to the page that they asked for. */
export function signInFirst(response: FastifyReply): void {
  redirect(response, `${PERSON_PATH}?next=${encodeURIComponent(response.request.url)}`);
}

export function keepProof(response: FastifyReply, proof: string, secure: boolean): void {
  PERSON_COOKIE.set(response, proof, secure, PERSON_PROOF_MS);
}
