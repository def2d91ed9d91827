import { randomBytes } from 'node:crypto';
import type { SignIn } from '#protocol';

const TOKEN_PREFIXES = { AuthorizationCode: 'sbc', AccessToken: 'sba', RefreshToken: 'sbr' };

export type TokenKind = keyof typeof TOKEN_PREFIXES;

export interface StoredToken {
  kind: TokenKind;
  /** SHA-256 of the token. */
  hash: string;
  /** The OAuth library's own account of it. `exp` and `consumed` are in epoch seconds. */
  payload: { exp?: number; consumed?: number };
}

/** A sign-in and all of its tokens are one entry, which does not grow as they are refreshed. */
export interface StoredSignIn extends SignIn {
  client_id: string;
  groups: string[];
  /** The OAuth library's own account of the consent. */
  grant?: object;
  /** Newest first. */
  tokens: StoredToken[];
}

export function signInOf({ client_id, groups, grant, tokens, ...signIn }: StoredSignIn): SignIn {
  return signIn;
}

export function lastUseOf({ refreshed_at, created_at }: SignIn): string {
  return refreshed_at ?? created_at;
}

export function newSignInId(): string {
  return `mcp${randomBytes(10).toString('hex')}`;
}

export function isSignInId(id: string): boolean {
  return /^mcp[\da-f]{20}$/.test(id);
}

/** A token starts with its kind and its sign-in, by which it is found. */
export function tokenPrefixOf(kind: TokenKind, signInId: string): string {
  return `${TOKEN_PREFIXES[kind]}_${signInId}_`;
}

/** Undefined for text that is no token of this kind. */
export function signInIdIn(token: string, kind: TokenKind): string | undefined {
  const [, id = ''] = token.split('_', 2);
  return isSignInId(id) && token.startsWith(tokenPrefixOf(kind, id)) ? id : undefined;
}
