import type * as OpenId from 'openid-client';
import { Injectable } from '@nestjs/common';
import { isJsonObject, parseJson } from '#json';
import {
  MeshKey,
  requirePublicUrl,
  secretContextOf,
  type StoredConnection,
  type Tokens,
  UnsealError,
} from '#mesh-state';
import { redirectUriOf, SkillbusError } from '#protocol';
import { Outbound } from '#service-kit';
import { RouterConfig } from '../router.config.js';

/** A token is replaced this long before it expires, or with a quarter of its life left if that is less. */
const REFRESH_AHEAD_MS = 60_000;

/** The standard's word for a code or a refresh token that is no longer good, then GitHub's and Slack's. */
const GRANT_ENDED = new Set([
  'invalid_grant',
  'bad_verification_code',
  'bad_refresh_token',
  'invalid_refresh_token',
]);

/** The secrets of one visit to the provider. */
export interface Authorization {
  state: string;
  verifier: string;
}

/** It says why without quoting the provider, whose answers hold tokens. */
export class ProviderError extends Error {
  override readonly name = 'ProviderError';
  /** The provider's OAuth error code, if it answered with one. */
  readonly code?: string;

  constructor(cause: unknown) {
    const { message, error, cause: inner } = cause as Error & { error?: unknown };
    const code = typeof error === 'string' ? /^\w{1,64}$/.exec(error)?.[0] : undefined;
    const errno = (inner as NodeJS.ErrnoException | undefined)?.code;
    const status = inner instanceof Response ? inner.status : undefined;
    super([message, code ?? errno ?? status].filter(Boolean).join(': '));
    this.code = code;
  }

  /** Whether only this user's grant is at fault, and trying again will not help. */
  get hasGrantEnded(): boolean {
    return GRANT_ENDED.has(this.code ?? '');
  }
}

/** The authorization code flow with PKCE. Each request to a provider rejects with a `ProviderError`. */
@Injectable()
export class OAuthClient {
  constructor(
    private readonly meshKey: MeshKey,
    private readonly outbound: Outbound,
    private readonly config: RouterConfig,
  ) {}

  begin(connection: StoredConnection): Promise<Authorization & { url: string }> {
    return this.withClient(connection, async (oauth, client) => {
      const [state, verifier] = [oauth.randomState(), oauth.randomPKCECodeVerifier()];
      const url = oauth.buildAuthorizationUrl(client, {
        redirect_uri: this.redirectUri(connection),
        ...(connection.scopes.length > 0 && { scope: connection.scopes.join(' ') }),
        ...resourceOf(connection),
        state,
        code_challenge: await oauth.calculatePKCECodeChallenge(verifier),
        code_challenge_method: 'S256',
      });
      return { state, verifier, url: url.href };
    });
  }

  /** `query` is the one with which the provider sent the browser back. */
  redeem(
    connection: StoredConnection,
    query: string,
    { state, verifier }: Authorization,
  ): Promise<Tokens> {
    const answer = new URL(this.redirectUri(connection));
    answer.search = query;
    // The issuer is not known. The connection's own redirect address tells providers apart.
    answer.searchParams.delete('iss');
    const checks = { expectedState: state, pkceCodeVerifier: verifier };
    return this.withClient(connection, async (oauth, client) =>
      tokensIn(await oauth.authorizationCodeGrant(client, answer, checks, resourceOf(connection))),
    );
  }

  refresh(connection: StoredConnection, token: string): Promise<Tokens> {
    return this.withClient(connection, async (oauth, client) => {
      const tokens = tokensIn(await oauth.refreshTokenGrant(client, token, resourceOf(connection)));
      return { ...tokens, refresh_token: tokens.refresh_token ?? token };
    });
  }

  revoke(connection: StoredConnection, { refresh_token, access_token }: Tokens): Promise<void> {
    return this.withClient(connection, (oauth, client) =>
      oauth.tokenRevocation(client, refresh_token ?? access_token),
    );
  }

  private redirectUri({ name }: StoredConnection): string {
    return redirectUriOf(requirePublicUrl(this.config.publicUrl), name);
  }

  private async withClient<Result>(
    connection: StoredConnection,
    use: (oauth: typeof OpenId, client: OpenId.Configuration) => Promise<Result>,
  ): Promise<Result> {
    // Most routers never need it.
    const oauth = await import('openid-client');
    const client = this.clientFor(oauth, connection);
    try {
      return await use(oauth, client);
    } catch (error) {
      throw new ProviderError(error);
    }
  }

  private secretOf(connection: StoredConnection): string | undefined {
    const { name, sealed_secret } = connection;
    try {
      return sealed_secret && this.meshKey.open(secretContextOf(connection), sealed_secret);
    } catch (error) {
      if (!(error instanceof UnsealError)) throw error;
      const cause = `The client secret of ${name} was encrypted with a key that the mesh no longer has.`;
      const cure = 'An admin must give it again, with "skillbus connections add".';
      throw SkillbusError.of('UNAVAILABLE', `${cause} ${cure}`, { retryable: false });
    }
  }

  private clientFor(oauth: typeof OpenId, connection: StoredConnection): OpenId.Configuration {
    const { authorize_url, token_url, revoke_url, client_id, client_auth } = connection;
    const secret = this.secretOf(connection);
    const withSecret = client_auth === 'basic' ? oauth.ClientSecretBasic : oauth.ClientSecretPost;
    const server = {
      issuer: new URL(authorize_url).origin,
      authorization_endpoint: authorize_url,
      token_endpoint: token_url,
      revocation_endpoint: revoke_url,
    };
    const authentication = secret ? withSecret(secret) : oauth.None();
    const client = new oauth.Configuration(server, client_id, undefined, authentication);
    client.timeout = this.config.connectionTimeoutMs / 1000;
    client[oauth.customFetch] = async (url, init) =>
      asPlainOAuth(await this.outbound.fetch(url, init));
    // eslint-disable-next-line @typescript-eslint/no-deprecated -- a connection has it on loopback alone
    oauth.allowInsecureRequests(client);
    return client;
  }
}

/** An ID token has no use here, and no issuer to be checked against. Some providers send errors as 200. */
async function asPlainOAuth(response: Response): Promise<Response> {
  const parsed = parseJson(await response.text(), () => 'number');
  if (!parsed.ok || !isJsonObject(parsed.value))
    return new Response(null, { status: response.status });
  const { id_token, ...body } = parsed.value;
  return Response.json(body, { status: response.ok && body.error ? 400 : response.status });
}

function resourceOf({ resource }: StoredConnection): Record<string, string> {
  return resource === undefined ? {} : { resource };
}

function tokensIn({
  access_token,
  refresh_token,
  expires_in,
}: OpenId.TokenEndpointResponse): Tokens {
  if (!expires_in) return { access_token, refresh_token };
  const lifeMs = expires_in * 1000;
  const expires_at = Date.now() + lifeMs;
  const refresh_at = expires_at - Math.min(REFRESH_AHEAD_MS, lifeMs / 4);
  return { access_token, refresh_token, refresh_at, expires_at };
}
