import { Controller, Get, Post, Req, Res, UseFilters } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { CONNECT_LINK_MS, CONNECT_PATH, CONNECTIONS_PATH } from '#protocol';
import { Broker } from '#service-kit';
import { PageFilter } from '../pages/page.filter.js';
import { formOf, redirect, sendPage } from '../pages/page.js';
import { CONNECT_COOKIE } from '../sign-in/cookies.js';
import { proofOf } from '../sign-in/person.js';
import { accountsPage, connectedPage, connectPage } from './pages.js';

/** The router may have to wait for the provider. */
const PROVIDER_WAIT_MS = 45_000;

/** Carries a browser to a connection's provider and back. The router does all the checking. */
@Controller()
@UseFilters(PageFilter)
export class ConnectionsController {
  constructor(private readonly broker: Broker) {}

  /** A wildcard, as a link is longer than a parameter may be. */
  @Get(`${CONNECT_PATH}/*`)
  async start(
    @Req() request: FastifyRequest<{ Params: { '*': string } }>,
    @Res() response: FastifyReply,
  ): Promise<void> {
    const asked = { link: request.params['*'], proof: proofOf(request) };
    const start = await this.broker.ask('mesh.connections.start', asked);
    CONNECT_COOKIE.set(response, start.attempt, start.is_https, CONNECT_LINK_MS);
    sendPage(response, connectPage(start));
  }

  @Get(`${CONNECTIONS_PATH}/:connection/callback`)
  async finish(
    @Req() request: FastifyRequest<{ Params: { connection: string } }>,
    @Res() response: FastifyReply,
  ): Promise<void> {
    const asked = {
      connection: request.params.connection,
      attempt: CONNECT_COOKIE.read(request),
      query: new URL(request.url, 'http://gateway').search,
    };
    const account = await this.broker.ask('mesh.connections.finish', asked, PROVIDER_WAIT_MS);
    CONNECT_COOKIE.clear(response);
    sendPage(response, connectedPage(account));
  }

  @Get(CONNECTIONS_PATH)
  async list(@Req() request: FastifyRequest, @Res() response: FastifyReply): Promise<void> {
    const proof = proofOf(request) ?? '';
    const { user, accounts } = await this.broker.ask('mesh.connections.own', { proof });
    sendPage(response, accountsPage(user, accounts));
  }

  @Post(CONNECTIONS_PATH)
  async disconnect(@Req() request: FastifyRequest, @Res() response: FastifyReply): Promise<void> {
    const asked = { proof: proofOf(request) ?? '', disconnect: formOf(request).disconnect };
    await this.broker.ask('mesh.connections.own', asked, PROVIDER_WAIT_MS);
    redirect(response, CONNECTIONS_PATH);
  }
}
