import { Controller, Get, Post, Req, Res, UseFilters } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import {
  MCP_PATH,
  OAUTH_PATHS,
  OAUTH_SCOPE,
  type OAuthRequest,
  type OAuthResponse,
  SkillbusError,
} from '#protocol';
import { Broker } from '#service-kit';
import { PageFilter } from '../pages/page.filter.js';
import { html, keepOpener, sendPage } from '../pages/page.js';
import { SignInSetups } from '../sign-in/sign-in-setup.js';
import { reachedAt } from './challenge.js';

const PASSED_HEADERS = ['authorization', 'content-type', 'cookie'];
const MAX_REQUEST_BYTES = 8192;

type Request = FastifyRequest<{ Body?: Buffer }>;

/** The addresses of the authorization server. The registry gives the answers. */
@Controller()
export class OAuthController {
  constructor(
    private readonly broker: Broker,
    private readonly setups: SignInSetups,
  ) {}

  @Get([OAUTH_PATHS.resourceMetadata, OAUTH_PATHS.resourceMetadata + MCP_PATH])
  async resource(@Req() request: FastifyRequest): Promise<object> {
    const { public_url } = await this.setups.current();
    return {
      resource: reachedAt(request, public_url) + MCP_PATH,
      resource_name: 'Skillbus',
      authorization_servers: [public_url],
      scopes_supported: [OAUTH_SCOPE],
      bearer_methods_supported: ['header'],
    };
  }

  @Get(OAUTH_PATHS.serverMetadata)
  async metadata(@Req() request: Request, @Res() response: FastifyReply): Promise<void> {
    send(response, await this.pass('GET', request));
  }

  @Post([OAUTH_PATHS.token, OAUTH_PATHS.registration, OAUTH_PATHS.revocation])
  async post(@Req() request: Request, @Res() response: FastifyReply): Promise<void> {
    send(response, await this.pass('POST', request));
  }

  /** A refusal that must not be sent to the client's address is shown to the person. */
  @Get([OAUTH_PATHS.authorization, `${OAUTH_PATHS.authorization}/:id`])
  @UseFilters(PageFilter)
  async authorize(@Req() request: Request, @Res() response: FastifyReply): Promise<void> {
    const answer = await this.pass('GET', request);
    if (answer.status < 400) {
      send(keepOpener(response), answer);
      return;
    }
    const { error, error_description } = JSON.parse(answer.body) as Partial<Record<string, string>>;
    sendPage(response, {
      title: 'This client cannot sign in',
      body: html`<p>${error_description} (<code>${error}</code>).</p>
        <p>Nothing was allowed. Connect again from your client, or tell its makers.</p>`,
      status: answer.status,
    });
  }

  private async pass(
    method: OAuthRequest['method'],
    { url, headers, body }: Request,
  ): Promise<OAuthResponse> {
    await this.setups.current();
    if (url.length + (body?.length ?? 0) > MAX_REQUEST_BYTES) {
      const limit = `An OAuth request may have at most ${MAX_REQUEST_BYTES} bytes.`;
      throw SkillbusError.of('TOO_LARGE', limit);
    }
    const passed = Object.entries(headers).filter(([name]) => PASSED_HEADERS.includes(name));
    return this.broker.ask('mesh.registry.oauth', {
      method,
      url,
      headers: Object.fromEntries(passed) as OAuthRequest['headers'],
      body: body?.toString(),
    });
  }
}

function send(response: FastifyReply, { status, headers, body }: OAuthResponse): void {
  void response.status(status).headers(headers).header('Cache-Control', 'no-store').send(body);
}
