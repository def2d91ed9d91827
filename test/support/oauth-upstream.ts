import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import Provider from 'oidc-provider';
import { redirectUriOf, type RequestOf } from '#protocol';

const CLIENT = { client_id: 'mesh', client_secret: 'an upstream secret, with signs: +/%' };
const SCOPE = 'calendar';
const HOUR_SECONDS = 3600;

export interface ApiRequest {
  /** Whose token it had. */
  account: string;
  method: string;
  path: string;
  body: string;
}

/**
 * A service at which people have accounts: a certified OAuth server on loopback, and an API that
 * takes only its tokens. It rotates refresh tokens, and ends a grant whose old one is used again.
 *
 * The login page lets in whoever is `atKeyboard`. Each request to `/api/…` is answered with its
 * `ApiRequest`, and `/api/mcp` is left to `handleMcp`.
 */
export class OAuthUpstream {
  /** With nobody there, access is denied. */
  atKeyboard?: string;
  /** The life of the access tokens that are issued from now on. */
  tokenSeconds = HOUR_SECONDS;
  /** Runs before each request to the token endpoint, which gets 503 if it rejects. */
  beforeToken?: () => Promise<unknown>;
  handleMcp?: (account: string, request: IncomingMessage, response: ServerResponse) => unknown;
  /** The account of each refresh, in order. */
  readonly refreshes: string[] = [];
  readonly requests: ApiRequest[] = [];
  /** Every access and refresh token that it has issued. */
  readonly tokens: string[] = [];
  private readonly grants: { account: string; id: string }[] = [];
  private readonly server = createServer();
  private provider!: Provider;

  static async start(): Promise<OAuthUpstream> {
    const upstream = new OAuthUpstream();
    await once(upstream.server.listen(0, '127.0.0.1'), 'listening');
    return upstream;
  }

  get url(): string {
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  /** Registers the mesh as a client for these connections, and gives `connections.add` for the first. */
  serve(publicUrl: string, ...names: [string, ...string[]]): RequestOf<'connections.add'> {
    this.provider = this.providerFor(names.map((name) => redirectUriOf(publicUrl, name)));
    this.provider.on('grant.success', ({ body, oidc }) => {
      const { access_token, refresh_token } = body as Record<string, string | undefined>;
      this.tokens.push(...[access_token, refresh_token].flatMap((token) => token ?? []));
      if (oidc.params?.grant_type === 'refresh_token') this.refreshes.push(oidc.account!.accountId);
    });
    const handle = this.provider.callback();
    this.server.on('request', (request, response) => {
      this.route(request, response, handle).catch(() => response.writeHead(503).end());
    });
    return {
      ...CLIENT,
      name: names[0],
      authorize_url: `${this.url}/auth`,
      token_url: `${this.url}/token`,
      revoke_url: `${this.url}/token/revocation`,
      hosts: [new URL(this.url).host],
      scopes: [SCOPE],
    };
  }

  /** As a person does in the service's own settings. */
  async revoke(account: string): Promise<void> {
    const { AccessToken, RefreshToken } = this.provider;
    for (const { id } of this.grants.filter((grant) => grant.account === account)) {
      await Promise.all([AccessToken.revokeByGrantId(id), RefreshToken.revokeByGrantId(id)]);
    }
  }

  /** Ends one access token, and leaves its grant. */
  async expire(token: string): Promise<void> {
    await (await this.provider.AccessToken.find(token))?.destroy();
  }

  /** Whose access token it is, if it still works. */
  async accountOf(token: string): Promise<string | undefined> {
    return (await this.provider.AccessToken.find(token))?.accountId;
  }

  stop(): void {
    this.server.close();
    this.server.closeAllConnections();
  }

  private providerFor(redirect_uris: string[]): Provider {
    const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
    const lasting = ['Grant', 'IdToken', 'Interaction', 'RefreshToken', 'Session'];
    return new Provider(this.url, {
      clients: [{ ...CLIENT, redirect_uris, grant_types: ['authorization_code', 'refresh_token'] }],
      jwks: { keys: [privateKey.export({ format: 'jwk' })] },
      // Cookies ignore ports, so these must differ from those of another provider on loopback.
      cookies: {
        keys: ['for tests'],
        names: { session: '_upstream', interaction: '_upstream_in', resume: '_upstream_on' },
      },
      scopes: ['openid', 'offline_access', SCOPE],
      features: {
        devInteractions: { enabled: false },
        registration: { enabled: true },
        revocation: { enabled: true },
        resourceIndicators: {
          getResourceServerInfo: () => ({ scope: SCOPE }),
          useGrantedResource: () => true,
        },
      },
      pkce: { required: () => true },
      clockTolerance: 0,
      issueRefreshToken: () => true,
      rotateRefreshToken: true,
      expiresWithSession: () => false,
      ttl: {
        ...Object.fromEntries(lasting.map((kind) => [kind, HOUR_SECONDS])),
        AccessToken: () => this.tokenSeconds,
      },
      findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub }) }),
    });
  }

  private async route(
    request: IncomingMessage,
    response: ServerResponse,
    handle: ReturnType<Provider['callback']>,
  ): Promise<unknown> {
    const { url = '' } = request;
    if (url.startsWith('/api/')) return this.answer(request, response);
    if (url.startsWith('/.well-known/oauth-protected-resource')) {
      const metadata = { resource: `${this.url}/api/mcp`, authorization_servers: [this.url] };
      response.setHeader('content-type', 'application/json');
      return response.end(JSON.stringify({ ...metadata, scopes_supported: [SCOPE] }));
    }
    if (url.startsWith('/interaction/')) return this.logIn(request, response);
    if (url === '/token') await this.beforeToken?.();
    return handle(request, response);
  }

  private async answer(request: IncomingMessage, response: ServerResponse): Promise<unknown> {
    const account = await this.accountOf(
      request.headers.authorization?.slice('Bearer '.length) ?? '',
    );
    if (account === undefined)
      return response.writeHead(401, { 'www-authenticate': 'Bearer' }).end();
    if (request.url === '/api/mcp') return this.handleMcp?.(account, request, response);
    const seen = {
      account,
      method: request.method!,
      path: request.url!,
      body: await text(request),
    };
    this.requests.push(seen);
    return response.setHeader('content-type', 'application/json').end(JSON.stringify(seen));
  }

  private async logIn(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { provider, atKeyboard: accountId } = this;
    if (!accountId)
      return provider.interactionFinished(request, response, { error: 'access_denied' });
    const { params } = await provider.interactionDetails(request, response);
    const grant = new provider.Grant({ accountId, clientId: String(params.client_id) });
    grant.addOIDCScope(String(params.scope));
    if (typeof params.resource === 'string') grant.addResourceScope(params.resource, SCOPE);
    const grantId = await grant.save();
    this.grants.push({ account: accountId, id: grantId });
    return provider.interactionFinished(request, response, {
      login: { accountId },
      consent: { grantId },
    });
  }
}
