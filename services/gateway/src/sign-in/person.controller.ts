import { Controller, Get, Post, Req, Res, UseFilters } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { SkillbusError, unwrap } from '#protocol';
import { Broker, isLoopbackUrl } from '#service-kit';
import { isProxied } from '../delivery.js';
import { Forwarder } from '../forwarder.js';
import { PageFilter } from '../pages/page.filter.js';
import { formOf, html, redirect, sendPage } from '../pages/page.js';
import { localPage } from './console-page.js';
import { sendToProvider } from './oidc-attempt.js';
import { keepProof, PERSON_PATH } from './person.js';
import { SignInSetups } from './sign-in-setup.js';

type PersonRequest = FastifyRequest<{ Querystring: { next?: unknown } }>;

const NAME_FORM = html`<p>
    This mesh runs under <code>skillbus dev</code> with no identity provider, so you may be anyone.
  </p>
  <form method="post">
    <label>Name <input name="name" value="dev" required maxlength="128" autofocus /></label>
    <button>Sign in</button>
  </form>`;

/** Finds out who is at the browser, for the pages that are meant for one person. */
@Controller(PERSON_PATH)
@UseFilters(PageFilter)
export class PersonController {
  constructor(
    private readonly broker: Broker,
    private readonly forwarder: Forwarder,
    private readonly setups: SignInSetups,
  ) {}

  @Get()
  async start(@Req() request: PersonRequest, @Res() response: FastifyReply): Promise<void> {
    const { method } = await this.setups.current();
    if (method === 'dev') {
      requireLocal(request);
      sendPage(response, { title: 'Sign in', body: NAME_FORM });
      return;
    }
    const start = unwrap(await this.forwarder.ask('oidc.start', {}));
    sendToProvider(response, start, { wants: 'proof', next: localPage(request.query.next) });
  }

  @Post()
  async signInByName(@Req() request: PersonRequest, @Res() response: FastifyReply): Promise<void> {
    requireLocal(request);
    const name = formOf(request).name?.trim() ?? '';
    keepProof(response, await this.broker.ask('mesh.registry.prove_dev', { name }), false);
    redirect(response, localPage(request.query.next));
  }
}

/** A tunnel to a developer's machine must not let the world sign in. */
function requireLocal({ headers, socket }: FastifyRequest): void {
  const { host = '' } = headers;
  const isLocalPeer = /^(::1$|(::ffff:)?127\.)/.test(socket.remoteAddress ?? '');
  if (isLocalPeer && isLoopbackUrl(new URL(`http://${host}`)) && !isProxied(headers)) return;
  throw SkillbusError.of(
    'FORBIDDEN',
    'Without an identity provider, people sign in only on the machine where the mesh runs.',
  );
}
