import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import Provider from 'oidc-provider';
import { SignJWT } from 'jose';
import type { Variables } from './paths.js';

const CLIENT = { client_id: 'skillbus', client_secret: 'a secret, with signs: +/%' };

/** A certified OpenID provider on loopback, whose login page lets in whoever is `atKeyboard`. */
export class TestProvider {
  /** Claims by subject. */
  readonly accounts = new Map<string, Record<string, unknown>>();
  /** Nobody declines to sign in. */
  atKeyboard?: string;
  private readonly server = createServer();
  private readonly privateKey = generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey;

  static async start(): Promise<TestProvider> {
    const provider = new TestProvider();
    await once(provider.server.listen(0, '127.0.0.1'), 'listening');
    return provider;
  }

  get issuer(): string {
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  /** Registers the gateway as a client, and gives the registry's settings. */
  serve(gateway: string, groups: object): Variables {
    const provider = new Provider(this.issuer, {
      clients: [{ ...CLIENT, redirect_uris: [`${gateway}/auth/oidc/callback`] }],
      jwks: { keys: [this.privateKey.export({ format: 'jwk' })] },
      cookies: { keys: ['for tests'] },
      claims: { email: ['email', 'email_verified'], profile: ['preferred_username', 'groups'] },
      features: { devInteractions: { enabled: false } },
      pkce: { required: () => true },
      ttl: { AccessToken: 60, Grant: 60, IdToken: 60, Interaction: 60, Session: 60 },
      findAccount: (_, sub) => ({
        accountId: sub,
        claims: () => ({ sub, ...this.accounts.get(sub) }),
      }),
    });
    const handle = provider.callback();
    this.server.on('request', (request, response) => {
      const isLogin = request.url?.startsWith('/interaction/');
      void (isLogin ? this.logIn(provider, request, response) : handle(request, response));
    });
    return {
      SKILLBUS_PUBLIC_URL: gateway,
      SKILLBUS_OIDC_ISSUER: this.issuer,
      SKILLBUS_OIDC_CLIENT_ID: CLIENT.client_id,
      SKILLBUS_OIDC_CLIENT_SECRET: CLIENT.client_secret,
      SKILLBUS_OIDC_GROUPS: JSON.stringify(groups),
    };
  }

  /** A token such as a host has for its user. `claims` replace the usual ones. */
  tokenFor(sub: string, claims: object = {}): Promise<string> {
    const exp = Math.floor(Date.now() / 1000) + 3600;
    const usual = { iss: this.issuer, aud: CLIENT.client_id, sub, exp, ...this.accounts.get(sub) };
    return new SignJWT({ ...usual, ...claims })
      .setProtectedHeader({ alg: 'RS256' })
      .sign(this.privateKey);
  }

  stop(): void {
    this.server.close();
    this.server.closeAllConnections();
  }

  private async logIn(
    provider: Provider,
    request: IncomingMessage,
    response: ServerResponse,
  ): Promise<void> {
    const accountId = this.atKeyboard;
    if (!accountId) {
      return provider.interactionFinished(request, response, { error: 'access_denied' });
    }
    const grant = new provider.Grant({ accountId, clientId: CLIENT.client_id });
    grant.addOIDCScope('openid profile email');
    const result = { login: { accountId }, consent: { grantId: await grant.save() } };
    return provider.interactionFinished(request, response, result);
  }
}
