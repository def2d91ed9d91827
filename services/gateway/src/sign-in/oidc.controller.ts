import { Controller, Get, Req, Res, UseFilters } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { CONSOLE_PATH, OIDC_CALLBACK_PATH, type SignInError } from '#protocol';
import { Broker } from '#service-kit';
import { Forwarder } from '../forwarder.js';
import { PageFilter } from '../pages/page.filter.js';
import { redirect } from '../pages/page.js';
import { consolePage, localPage } from './console-page.js';
import { type Returned, sendToProvider, takeAttempt } from './oidc-attempt.js';
import { keepProof } from './person.js';
import { keepSession } from './session.js';

const SIGN_IN_ERRORS: Partial<Record<string, SignInError>> = {
  BAD_REQUEST: 'expired',
  UNAUTHENTICATED: 'refused',
  FORBIDDEN: 'no_role',
};

/** Carries the browser to the provider and back. The registry does all the checking. */
@Controller()
export class OidcController {
  constructor(
    private readonly broker: Broker,
    private readonly forwarder: Forwarder,
  ) {}

  @Get('auth/oidc')
  async start(
    @Req() request: FastifyRequest<{ Querystring: { next?: unknown } }>,
    @Res() response: FastifyReply,
  ): Promise<void> {
    const next = consolePage(request.query.next);
    const reply = await this.forwarder.ask('oidc.start', {});
    if (!reply.ok) {
      redirect(response, withError(next, 'unavailable'));
      return;
    }
    sendToProvider(response, reply.output, { wants: 'session', next });
  }

  @Get(OIDC_CALLBACK_PATH)
  @UseFilters(PageFilter)
  async finish(@Res() response: FastifyReply): Promise<void> {
    const returned = takeAttempt(response);
    if (!returned) {
      redirect(response, withError(CONSOLE_PATH, 'expired'));
      return;
    }
    if (returned.wants === 'session') return this.openSession(response, returned);
    const proof = await this.broker.ask('mesh.registry.prove', returned.answer);
    keepProof(response, proof, returned.secure);
    redirect(response, localPage(returned.next));
  }

  private async openSession(
    response: FastifyReply,
    { answer, next, secure }: Returned,
  ): Promise<void> {
    const reply = await this.forwarder.ask('oidc.finish', answer);
    const page = consolePage(next);
    if (!reply.ok) {
      redirect(response, withError(page, SIGN_IN_ERRORS[reply.error.code] ?? 'unavailable'));
      return;
    }
    keepSession(response, reply.output, secure);
    redirect(response, page);
  }
}

/** A code and not a message, so that no link can put words of its own on the sign-in page. */
function withError(page: string, error: SignInError): string {
  return `${page}${page.includes('?') ? '&' : '?'}sign_in_error=${error}`;
}
