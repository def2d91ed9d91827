import { generateKeyPairSync } from 'node:crypto';
import Provider, { type Configuration, errors, type KoaContextWithOIDC } from 'oidc-provider';
import { CONSENT_COOKIE, MCP_PATH, OAUTH_PATHS, OAUTH_SCOPE } from '#protocol';
import { adaptersFor, type Stores } from './adapters.js';
import { CLIENT_DEFAULTS } from './client-metadata.js';
import { PENDING_MS } from './pending-store.js';

const CODE_SECONDS = 60;

export interface ProviderOptions extends Stores {
  publicUrl: string;
  tokenMs: number;
  signInMs: number;
  cookieKey: Buffer;
  fetch: Configuration['fetch'];
  /** Whether a sign-in's groups still let it call skills. */
  hasRights: (signInId: string) => Promise<boolean>;
}

/** The library as a plain OAuth 2.1 server: codes with PKCE, for one resource and one scope. */
export function createProvider(options: ProviderOptions): Provider {
  const { publicUrl, tokens, hasRights } = options;
  const { authorization, token, registration, revocation } = OAUTH_PATHS;
  const [signInSeconds, pendingSeconds] = [secondsIn(options.signInMs), secondsIn(PENDING_MS)];
  const provider = new Provider(publicUrl, {
    adapter: adaptersFor(options),
    routes: { authorization, token, registration, revocation },
    features: featuresFor(options),
    responseTypes: ['code'],
    pkce: { required: () => true },
    clientDefaults: CLIENT_DEFAULTS,
    clientAuthMethods: ['none', 'client_secret_basic', 'client_secret_post', 'private_key_jwt'],
    clientBasedCORS: () => false,
    issueRefreshToken: () => true,
    rotateRefreshToken: true,
    revokeGrantPolicy: () => true,
    expiresWithSession: () => false,
    ttl: {
      AuthorizationCode: CODE_SECONDS,
      AccessToken: secondsIn(options.tokenMs),
      RefreshToken: signInSeconds,
      Grant: signInSeconds,
      Interaction: pendingSeconds,
      Session: pendingSeconds,
    },
    interactions: { url: (_, { uid }) => `${OAUTH_PATHS.consent}/${uid}` },
    cookies: {
      keys: [options.cookieKey],
      names: { interaction: CONSENT_COOKIE, resume: 'skillbus_resume', session: 'skillbus_oauth' },
    },
    findAccount: async (_, accountId, source) =>
      !source?.grantId || (await hasRights(source.grantId))
        ? { accountId, claims: () => ({ sub: accountId }) }
        : undefined,
    // The gateway makes the page.
    renderError: (context, refusal) => void (context.body = refusal),
    fetch: options.fetch,
    // The library wants a key for ID tokens, which the mesh never issues.
    jwks: { keys: [unusedSigningKey()] },
  });
  // It is told the public address in X-Forwarded headers.
  provider.proxy = true;
  // The library has no setting for what a token looks like. The version is pinned for this.
  for (const kind of ['AuthorizationCode', 'AccessToken', 'RefreshToken'] as const) {
    Object.assign(provider[kind].prototype, {
      generateTokenId(this: { grantId: string; format?: string }) {
        this.format = 'opaque';
        return tokens.newToken(kind, this.grantId);
      },
    });
  }
  return provider;
}

function featuresFor({ publicUrl, clients }: ProviderOptions): Configuration['features'] {
  const resource = publicUrl + MCP_PATH;
  const clientIds = new WeakMap<KoaContextWithOIDC, string>();
  const off = { enabled: false };
  return {
    devInteractions: off,
    dPoP: off,
    pushedAuthorizationRequests: off,
    rpInitiatedLogout: off,
    userinfo: off,
    clientIdMetadataDocument: { enabled: true, ack: 'draft-03' },
    registration: {
      enabled: true,
      issueRegistrationAccessToken: false,
      idFactory(context) {
        const id = clients.idFor(context.oidc.body);
        clientIds.set(context, id);
        return id;
      },
      secretFactory: (context) => clients.secretOf(clientIds.get(context) ?? ''),
    },
    revocation: {
      enabled: true,
      allowedPolicy: (_, client, token) => token.clientId === client.clientId,
    },
    resourceIndicators: {
      defaultResource: () => resource,
      useGrantedResource: () => true,
      getResourceServerInfo(_, asked) {
        if (asked === resource) return { scope: OAUTH_SCOPE, accessTokenFormat: 'opaque' };
        throw new errors.InvalidTarget(`this server issues tokens only for ${resource}`);
      },
    },
  };
}

function secondsIn(ms: number): number {
  return Math.ceil(ms / 1000);
}

function unusedSigningKey(): object {
  return generateKeyPairSync('ec', { namedCurve: 'P-256' }).privateKey.export({ format: 'jwk' });
}
