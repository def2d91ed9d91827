import type { Caller } from './keys.js';

export const MCP_PATH = '/mcp';

/** The mesh as the authorization server of its MCP door. */
export const OAUTH_PATHS = {
  resourceMetadata: '/.well-known/oauth-protected-resource',
  serverMetadata: '/.well-known/oauth-authorization-server',
  authorization: '/oauth/authorize',
  consent: '/oauth/consent',
  token: '/oauth/token',
  registration: '/oauth/register',
  revocation: '/oauth/revoke',
} as const;

/** The only scope. What it allows follows from the person's groups. */
export const OAUTH_SCOPE = 'skills';

/** Names the request that a browser began, so that no other browser can consent to it. */
export const CONSENT_COOKIE = 'skillbus_consent';

export interface McpClient {
  /** Whatever the client calls itself. */
  name: string;
  /** The host that serves its metadata document, and so vouches for the name. */
  published_by?: string;
  /** Where the person is sent with the code: an origin, or an application's scheme. */
  returns_to: string;
}

/** One person's permission for one MCP client to call skills as them. */
export interface SignIn {
  id: string;
  caller: Caller;
  user: string;
  client: McpClient;
  permissions: string[];
  /** The domains in which it calls. `*` is every domain. */
  calls_in: string[];
  created_at: string;
  /** When the client last got a token. */
  refreshed_at?: string;
  expires_at: string;
}

/** What a person is shown before they allow a sign-in. */
export type ConsentRequest = Pick<
  SignIn,
  'user' | 'client' | 'permissions' | 'calls_in' | 'expires_at'
>;

/** An HTTP request, which the gateway passes to the authorization server in the registry. */
export interface OAuthRequest {
  method: 'GET' | 'POST';
  url: string;
  headers: Record<string, string>;
  body?: string;
}

export interface OAuthResponse {
  status: number;
  headers: Record<string, string | string[]>;
  body: string;
}

/** What the gateway uses in place of an access token. No service takes the token itself. */
export interface McpKey {
  key: string;
  /** The token's end, in epoch milliseconds. */
  expires_at: number;
}

/** What a service needs to check a `User-Token`. */
export interface UserTokenTrust {
  issuer: string;
  audiences: string[];
  user_claim: string;
  /** The identity provider's public keys, as JWKs. */
  keys: object[];
}
