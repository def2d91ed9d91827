import type { KeyInfo } from './keys.js';

/** Where the gateway serves the console, and where an identity provider sends people back to. */
export const CONSOLE_PATH = '/console/';
export const OIDC_CALLBACK_PATH = '/auth/oidc/callback';

export const CSRF_HEADER = 'X-CSRF-Token';

/** What the gateway tells a page that is signed in. The key itself stays in an HttpOnly cookie. */
export interface BrowserSession {
  key: KeyInfo;
  csrf: string;
}

/** Why OpenID Connect ended at the sign-in page, which gets it as `?sign_in_error=`. */
export type SignInError = 'expired' | 'refused' | 'no_role' | 'unavailable';

/** How long a browser can prove who is at it before the person signs in again. */
export const PERSON_PROOF_MS = 15 * 60_000;

export interface SignInSetup {
  /** `dev` takes any name, and is only for `skillbus dev`. */
  method: 'oidc' | 'dev';
  public_url: string;
}

/** The secrets of one attempt to sign in, which only the browser that began it may hold. */
export interface OidcAttempt {
  state: string;
  nonce: string;
  verifier: string;
}

export interface OidcStart {
  /** The provider's page, to send the person to. */
  url: string;
  /** Where the provider sends them back to. */
  callback_url: string;
  attempt: OidcAttempt;
}
