import { Controller, Get, Post, Req, Res, UseFilters } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { CONSENT_COOKIE, type ConsentRequest, OAUTH_PATHS, SkillbusError } from '#protocol';
import { Broker, isLoopbackUrl } from '#service-kit';
import { PageFilter } from '../pages/page.filter.js';
import { formOf, html, type Page, redirect, sendPage } from '../pages/page.js';
import { proofOf, signInFirst } from '../sign-in/person.js';

type Request = FastifyRequest<{ Params: { id: string } }>;

/** Asks a person whether an MCP client may act as them. */
@Controller(`${OAUTH_PATHS.consent}/:id`)
@UseFilters(PageFilter)
export class ConsentController {
  constructor(private readonly broker: Broker) {}

  @Get()
  async show(@Req() request: Request, @Res() response: FastifyReply): Promise<void> {
    const [id, proof] = [ownRequestIn(request), proofOf(request)];
    if (proof === undefined) {
      signInFirst(response);
      return;
    }
    sendPage(response, consentPage(await this.broker.ask('mesh.registry.consent', { id, proof })));
  }

  @Post()
  async decide(@Req() request: Request, @Res() response: FastifyReply): Promise<void> {
    const [id, proof] = [ownRequestIn(request), proofOf(request)];
    if (proof === undefined) {
      signInFirst(response);
      return;
    }
    const allow = formOf(request).decision === 'allow';
    redirect(response, await this.broker.ask('mesh.registry.decide_consent', { id, proof, allow }));
  }
}

/** Otherwise someone could begin a request, have another person allow it, and collect their token. */
function ownRequestIn({ params, cookies }: Request): string {
  if (cookies[CONSENT_COOKIE] === params.id) return params.id;
  throw SkillbusError.of(
    'FORBIDDEN',
    'This request has ended, or began in another browser. Connect again from your client.',
  );
}

function consentPage({ user, client, permissions, calls_in, expires_at }: ConsentRequest): Page {
  const { name, published_by, returns_to } = client;
  const isLocal = !returns_to.startsWith('http') || isLoopbackUrl(new URL(returns_to));
  const source = published_by
    ? `as published by ${published_by}`
    : 'as it calls itself. Nobody has checked that name';
  const held = permissions.includes('*') ? 'all' : permissions.join(', ') || 'none';
  return {
    title: `Allow ${name} to use skills as you?`,
    body: html`<dl>
        <dt>You</dt>
        <dd>${user}</dd>
        <dt>Client</dt>
        <dd>${name}, ${source}.</dd>
        <dt>Access goes to</dt>
        <dd>${returns_to}${isLocal && ' (a program on this computer)'}</dd>
        <dt>It may call</dt>
        <dd>
          ${calls_in.includes('*') ? 'Skills of every domain' : `Skills of ${calls_in.join(', ')}`}
        </dd>
        <dt>With the permissions</dt>
        <dd>${held}</dd>
        <dt>Until</dt>
        <dd>${new Date(expires_at).toUTCString()}</dd>
      </dl>
      <p>Allow it only if you have just connected this client yourself.</p>
      <form method="post">
        <button name="decision" value="allow">Allow</button>
        <button name="decision" value="deny">Deny</button>
      </form>`,
  };
}
