import * as oidc from 'openid-client';
import { z } from 'zod';
import { Injectable } from '@nestjs/common';
import { type Claims, endUserIn, type Person } from '#mesh-state';
import {
  type Caller,
  type OidcStart,
  type RequestOf,
  SkillbusError,
  type UserTokenTrust,
} from '#protocol';
import { Logger, Outbound, isSecureUrl } from '#service-kit';
import { RegistryConfig } from '../registry.config.js';
import { callerOf, groupsIn } from './claims.js';
import { type Rights, rightsOf } from './groups.js';
import { type OidcSettings, oidcSettingsOf } from './oidc-settings.js';

const TIMEOUT_SECONDS = 5;
const KEY_SET = z.object({ keys: z.array(z.looseObject({})) });

/** The authorization code flow with PKCE. It keeps nothing, so any replica can finish any attempt. */
@Injectable()
export class IdentityProvider {
  private readonly configured?: OidcSettings;
  private discovered?: oidc.Configuration;
  private discovering?: Promise<oidc.Configuration>;

  constructor(
    config: RegistryConfig,
    private readonly logger: Logger,
    private readonly outbound: Outbound,
  ) {
    this.configured = oidcSettingsOf(config);
  }

  get isConfigured(): boolean {
    return this.configured !== undefined;
  }

  async start(): Promise<OidcStart> {
    const { callbackUrl, scope } = this.settings;
    const attempt = {
      state: oidc.randomState(),
      nonce: oidc.randomNonce(),
      verifier: oidc.randomPKCECodeVerifier(),
    };
    // Asked each time, so that no browser is sent to a provider that is down.
    const url = oidc.buildAuthorizationUrl(await this.rediscover(), {
      redirect_uri: callbackUrl,
      scope,
      state: attempt.state,
      nonce: attempt.nonce,
      code_challenge: await oidc.calculatePKCECodeChallenge(attempt.verifier),
      code_challenge_method: 'S256',
    });
    return { url: url.href, callback_url: callbackUrl, attempt };
  }

  /** Throws `UNAUTHENTICATED` if the provider does not vouch for them, `FORBIDDEN` if no group does. */
  async identify(request: RequestOf<'oidc.finish'>): Promise<Rights & { caller: Caller }> {
    const { groups, groupsClaim } = this.settings;
    const claims = await this.claimsIn(request);
    const caller = callerOf(claims);
    const memberships = groupsIn(claims, groupsClaim);
    const rights = rightsOf(memberships ?? [], groups);
    if (rights) return { caller, ...rights };

    const cause = memberships
      ? 'none of their groups is in SKILLBUS_OIDC_GROUPS'
      : `the provider sent no ${groupsClaim} claim. Check SKILLBUS_OIDC_SCOPES and SKILLBUS_OIDC_GROUPS_CLAIM`;
    this.logger.warn({ caller, groups: memberships }, `A person could not sign in: ${cause}`);
    throw SkillbusError.of('FORBIDDEN', 'None of your groups has a role here. Ask an operator.');
  }

  /** Like `identify`, for a person who need not be in any group. */
  async identifyPerson(request: RequestOf<'oidc.finish'>): Promise<Person> {
    const { groups, groupsClaim, userClaim } = this.settings;
    const claims = await this.claimsIn(request);
    return {
      ...endUserIn(claims, userClaim),
      name: callerOf(claims).name,
      groups: groupsIn(claims, groupsClaim)?.filter((group) => groups.has(group)) ?? [],
    };
  }

  async userTokenTrust(): Promise<UserTokenTrust> {
    if (!this.configured) {
      throw SkillbusError.of(
        'BAD_REQUEST',
        'This mesh has no identity provider to check a User-Token against. Send On-Behalf-Of.',
      );
    }
    const { audiences, userClaim: user_claim } = this.configured;
    const { issuer, jwks_uri = '' } = (
      this.discovered ?? (await this.rediscover())
    ).serverMetadata();
    try {
      if (!isSecureUrl(jwks_uri)) throw new Error('its jwks_uri is no https address');
      const signal = AbortSignal.timeout(TIMEOUT_SECONDS * 1000);
      const answer = await this.outbound.fetch(jwks_uri, { signal, redirect: 'error' });
      return { issuer, audiences, user_claim, ...KEY_SET.parse(await answer.json()) };
    } catch (error) {
      this.logger.error(`Cannot read the identity provider's keys: ${describe(error)}`);
      throw unreachable();
    }
  }

  private async claimsIn(request: RequestOf<'oidc.finish'>): Promise<Claims> {
    const client = this.discovered ?? (await this.rediscover());
    return this.redeem(client, request).catch((error: unknown) => {
      throw this.explain(error);
    });
  }

  private get settings(): OidcSettings {
    if (this.configured) return this.configured;
    throw SkillbusError.of('NOT_FOUND', 'This mesh has no identity provider. Sign in with a key.');
  }

  private async redeem(
    client: oidc.Configuration,
    request: RequestOf<'oidc.finish'>,
  ): Promise<Claims> {
    const { callbackUrl, groupsClaim, userClaim } = this.settings;
    const answer = new URL(callbackUrl);
    answer.search = request.query;
    const tokens = await oidc.authorizationCodeGrant(client, answer, {
      expectedState: request.state,
      expectedNonce: request.nonce,
      pkceCodeVerifier: request.verifier,
    });
    const claims = tokens.claims();
    if (!claims) throw new Error('the provider sent no ID token');

    // Many providers keep the ID token small, and give the rest only when asked.
    const isComplete = groupsIn(claims, groupsClaim) && 'email' in claims && userClaim in claims;
    if (isComplete || !client.serverMetadata().userinfo_endpoint) return claims;
    return { ...(await oidc.fetchUserInfo(client, tokens.access_token, claims.sub)), ...claims };
  }

  /** Anyone can start a sign-in, so those that overlap share one request to the provider. */
  private rediscover(): Promise<oidc.Configuration> {
    this.discovering ??= discover(this.settings, this.outbound)
      .then((client) => (this.discovered = client))
      .catch((error: unknown) => {
        this.logger.error(`Cannot read the provider at SKILLBUS_OIDC_ISSUER: ${describe(error)}`);
        throw unreachable();
      })
      .finally(() => (this.discovering = undefined));
    return this.discovering;
  }

  private explain(error: unknown): SkillbusError {
    this.logger.warn(`A sign-in by OpenID Connect failed: ${describe(error)}`);
    const timedOut = error instanceof oidc.ClientError && error.code === 'OAUTH_TIMEOUT';
    // `fetch` reports a failed connection as a TypeError.
    if (timedOut || error instanceof TypeError) return unreachable();
    const message = 'The identity provider did not confirm this sign-in. Start it again.';
    return SkillbusError.of('UNAUTHENTICATED', message);
  }
}

function discover(
  { issuer, clientId, clientSecret }: OidcSettings,
  { fetch }: Outbound,
): Promise<oidc.Configuration> {
  const execute = [oidc.enableNonRepudiationChecks];
  // eslint-disable-next-line @typescript-eslint/no-deprecated -- the settings allow it on loopback alone
  if (issuer.protocol === 'http:') execute.push(oidc.allowInsecureRequests);
  const authentication = clientSecret ? oidc.ClientSecretBasic(clientSecret) : oidc.None();
  const options = { execute, timeout: TIMEOUT_SECONDS, [oidc.customFetch]: fetch };
  return oidc.discovery(issuer, clientId, undefined, authentication, options);
}

function unreachable(): SkillbusError {
  const message = "The identity provider cannot be reached. The registry's log has the cause.";
  return SkillbusError.of('UNAVAILABLE', message);
}

/** Only messages and the OAuth error code: the library's errors also carry tokens. */
function describe(error: unknown): string {
  const { message, cause, error: code } = error as Error & { error?: string };
  return [message, code, cause instanceof Error && cause.message].filter(Boolean).join(': ');
}
