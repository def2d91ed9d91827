import { Controller, Get, Req, Res } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { CONSOLE_PATH, OIDC_CALLBACK_PATH, type SignInError } from '#protocol';
import { Forwarder } from '../forwarder.js';
import { ATTEMPT_COOKIE } from './cookies.js';
import { consolePage } from './console-page.js';
import { keepSession } from './session.js';

const ATTEMPT_MS = 15 * 60_000;

const SIGN_IN_ERRORS: Partial<Record<string, SignInError>> = {
  BAD_REQUEST: 'expired',
  UNAUTHENTICATED: 'refused',
  FORBIDDEN: 'no_role',
};

/** Carries the browser to the provider and back. The registry does all the checking. */
@Controller()
export class OidcController {
  constructor(private readonly forwarder: Forwarder) {}

  @Get('auth/oidc')
  async start(
    @Req() request: FastifyRequest<{ Querystring: { next?: unknown } }>,
    @Res() response: FastifyReply,
  ): Promise<void> {
    const next = consolePage(request.query.next);
    const reply = await this.forwarder.ask('oidc.start', {});
    if (!reply.ok) return redirect(response, withError(next, 'unavailable'));

    const { url, callback_url, attempt } = reply.output;
    const secure = callback_url.startsWith('https:');
    const kept = new URLSearchParams({ ...attempt, next, secure: String(secure) });
    ATTEMPT_COOKIE.set(response, kept.toString(), secure, ATTEMPT_MS);
    return redirect(response, url);
  }

  @Get(OIDC_CALLBACK_PATH)
  async finish(@Req() request: FastifyRequest, @Res() response: FastifyReply): Promise<void> {
    const kept = new URLSearchParams(ATTEMPT_COOKIE.read(request));
    const { state, nonce, verifier, next, secure } = Object.fromEntries(kept);
    if (!state || !nonce || !verifier)
      return redirect(response, withError(CONSOLE_PATH, 'expired'));
    ATTEMPT_COOKIE.clear(response);

    const query = new URL(request.url, 'http://gateway').search;
    const reply = await this.forwarder.ask('oidc.finish', { query, state, nonce, verifier });
    const page = consolePage(next);
    if (!reply.ok) {
      return redirect(response, withError(page, SIGN_IN_ERRORS[reply.error.code] ?? 'unavailable'));
    }
    keepSession(response, reply.output, secure === 'true');
    return redirect(response, page);
  }
}

/** A code and not a message, so that no link can put words of its own on the sign-in page. */
function withError(page: string, error: SignInError): string {
  return `${page}${page.includes('?') ? '&' : '?'}sign_in_error=${error}`;
}

async function redirect(response: FastifyReply, location: string): Promise<void> {
  await response.header('Cache-Control', 'no-store').redirect(location, 303);
}
