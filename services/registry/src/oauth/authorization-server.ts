import { inject } from 'light-my-request';
import type { default as Provider, errors, KoaContextWithOIDC } from 'oidc-provider';
import { OAUTH_PATHS, OAUTH_SCOPE, type OAuthRequest, type OAuthResponse } from '#protocol';
import type { Logger } from '#service-kit';
import { normalizeRequest } from './normalize-request.js';
import type { SharedRefreshes } from './shared-refreshes.js';
import type { SignIns } from './sign-ins.service.js';

const PASSED_HEADERS = ['content-type', 'location', 'set-cookie', 'www-authenticate'];

/** Answers the OAuth requests that the gateway passes on, and records those that it refuses. */
export class AuthorizationServer {
  private readonly listener: ReturnType<Provider['callback']>;

  constructor(
    private readonly provider: Provider,
    private readonly refreshes: SharedRefreshes,
    private readonly signIns: SignIns,
    logger: Logger,
  ) {
    provider.on('authorization.error', this.onRefusal);
    provider.on('grant.error', this.onRefusal);
    provider.on('registration_create.error', this.onRefusal);
    provider.on('revocation.error', this.onRefusal);
    provider.on('server_error', (_, error) => {
      logger.error(`An OAuth request failed: ${error.message}`);
    });
    provider.use(async (context, next) => {
      await next();
      if (context.path === OAUTH_PATHS.serverMetadata) context.body = offeredIn(context.body);
    });
    this.listener = provider.callback();
  }

  answer(request: OAuthRequest): Promise<OAuthResponse> {
    return this.refreshes.answer(request, () => this.askProvider(request));
  }

  private async askProvider(request: OAuthRequest): Promise<OAuthResponse> {
    const { issuer } = this.provider;
    const { method, url, headers, body } = normalizeRequest(request, issuer);
    const { host, protocol } = new URL(issuer);
    const forwarded = { 'x-forwarded-host': host, 'x-forwarded-proto': protocol.slice(0, -1) };
    const answer = await inject((sent, response) => void this.listener(sent, response), {
      method,
      url,
      headers: { ...headers, ...forwarded, accept: 'application/json' },
      payload: body,
    });
    const passed = Object.entries(answer.headers).filter(([name]) => PASSED_HEADERS.includes(name));
    return {
      status: answer.statusCode,
      headers: Object.fromEntries(passed) as OAuthResponse['headers'],
      body: answer.payload,
    };
  }

  private readonly onRefusal = (
    context: KoaContextWithOIDC,
    refusal: errors.OIDCProviderError,
  ): void => {
    const { error, error_description, error_detail } = refusal;
    const reason = [error_description, error_detail].filter(Boolean).join(': ');
    // The library keeps the cause of a refused grant to itself, and clients' users need it.
    if (error === 'invalid_grant') context.body = { error, error_description: reason };
    // Why a fetch failed is for operators: it would tell a stranger about our network.
    const cause = refusal.cause instanceof Error ? `: ${refusal.cause.message}` : '';
    const client = context.oidc.client?.clientName;
    void this.signIns.recordRefusal({ error, reason: reason + cause, client });
  };
}

/** The library also describes itself as an OpenID provider, which the mesh is not. */
function offeredIn(metadata: unknown): object {
  const isOAuth = ([field]: [string, unknown]): boolean =>
    !/^(claim|id_token|subject_types|jwks_uri|request_uri)/.test(field);
  return {
    ...Object.fromEntries(Object.entries(metadata as object).filter(isOAuth)),
    scopes_supported: [OAUTH_SCOPE],
    response_modes_supported: ['query'],
  };
}
