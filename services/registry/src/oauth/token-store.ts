import { randomBytes } from 'node:crypto';
import Provider, { type AdapterPayload, errors } from 'oidc-provider';
import {
  meshAuthor,
  type MeshKey,
  signInIdIn,
  type SignInStore,
  type StoredSignIn,
  type StoredToken,
  type TokenKind,
  tokenPrefixOf,
} from '#mesh-state';
import { sha256 } from '#service-kit';
import type { SignInPolicy } from '../sessions/sign-in-policy.js';
import type { SignIns } from './sign-ins.service.js';

/** Requests that are under way during a refresh still have the access token before it. */
const KEPT: Record<TokenKind, number> = { AuthorizationCode: 1, AccessToken: 2, RefreshToken: 1 };
const MAC_LENGTH = 32;

/** Keeps the library's grants and tokens in their sign-ins. A grant's id is its sign-in's. */
export class TokenStore {
  constructor(
    private readonly store: SignInStore,
    private readonly signIns: SignIns,
    private readonly policy: SignInPolicy,
    private readonly meshKey: MeshKey,
  ) {}

  /** It ends in a MAC, so that a token which is no longer stored can be told from a forged one. */
  newToken(kind: TokenKind, signInId: string): string {
    const text = tokenPrefixOf(kind, signInId) + randomBytes(24).toString('hex');
    return text + this.macOf(text);
  }

  async findGrant(id: string): Promise<AdapterPayload | undefined> {
    const signIn = await this.store.get(id);
    return signIn?.grant && { ...signIn.grant, clientId: signIn.client_id };
  }

  async saveGrant(id: string, { clientId, ...grant }: AdapterPayload): Promise<void> {
    await this.store.change(id, (signIn) => ({ ...signIn, grant }));
  }

  /** The library does this when a client asks it to, and when a code or token comes a second time. */
  revokeGrant(id: string): Promise<void> {
    const isAsked = Provider.ctx?.oidc.route === 'revocation';
    const reason = isAsked ? 'the client signed out' : 'a code or refresh token was used twice';
    return this.signIns.end(id, meshAuthor('sign-in'), reason);
  }

  async find(kind: TokenKind, token: string): Promise<AdapterPayload | undefined> {
    const id = this.signInIdIn(token, kind);
    const signIn = id === undefined ? undefined : await this.store.get(id);
    if (!signIn) return undefined;
    const payload = tokenIn(signIn, token)?.payload ?? replacedPayload(kind, signIn);
    return payload && { ...payload, jti: token, clientId: signIn.client_id };
  }

  /** A new token also brings the sign-in's rights up to date with those of its groups. */
  async save(
    kind: TokenKind,
    token: string,
    { jti, clientId, ...payload }: AdapterPayload,
  ): Promise<void> {
    const added = { kind, hash: sha256(token), payload };
    const found = await this.store.change(payload.grantId ?? '', (signIn) => ({
      ...signIn,
      ...this.policy.rightsOf(signIn.groups),
      refreshed_at: kind === 'AuthorizationCode' ? undefined : new Date().toISOString(),
      tokens: [
        added,
        ...signIn.tokens.filter((each) => each.kind === kind).slice(0, KEPT[kind] - 1),
        ...signIn.tokens.filter((each) => each.kind !== kind),
      ],
    }));
    if (!found) throw new errors.InvalidGrant('the sign-in has ended');
  }

  /** The library has seen it unused, but another replica may have too. Only one of them wins here. */
  async consume(kind: TokenKind, token: string): Promise<void> {
    const id = signInIdIn(token, kind) ?? '';
    const consumed = Math.floor(Date.now() / 1000);
    const before = await this.store.change(id, (signIn) => {
      const stored = tokenIn(signIn, token);
      const tokens = signIn.tokens.map((each) =>
        each === stored ? { ...each, payload: { ...each.payload, consumed } } : each,
      );
      return { ...signIn, tokens };
    });
    const stored = before && tokenIn(before, token);
    if (stored && !stored.payload.consumed) return;
    await this.revokeGrant(id);
    throw new errors.InvalidGrant('it was already used');
  }

  private signInIdIn(token: string, kind: TokenKind): string | undefined {
    const mac = this.macOf(token.slice(0, -MAC_LENGTH));
    // Hashes are compared, so that the time it takes says nothing of the MAC.
    return sha256(mac) === sha256(token.slice(-MAC_LENGTH)) ? signInIdIn(token, kind) : undefined;
  }

  private macOf(text: string): string {
    return this.meshKey.hash(`token ${text}`).slice(0, MAC_LENGTH);
  }
}

function tokenIn({ tokens }: StoredSignIn, token: string): StoredToken | undefined {
  const hash = sha256(token);
  return tokens.find((each) => each.hash === hash);
}

/** A refresh token that the mesh issued and no longer has was used, however long ago. */
function replacedPayload(kind: TokenKind, { tokens }: StoredSignIn): AdapterPayload | undefined {
  const successor = kind === 'RefreshToken' && tokens.find((each) => each.kind === kind);
  return successor ? { ...successor.payload, consumed: true } : undefined;
}
