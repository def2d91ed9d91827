import { type EndUser, MAX_HEADER_LENGTH } from '#protocol';
import { sha256 } from '#service-kit';

/** What an identity provider says about someone. */
export interface Claims {
  iss: string;
  sub: string;
  [claim: string]: unknown;
}

/**
 * The id comes of the two claims that never change, so a person is the same at every sign-in and
 * with every token. Skills trust the name, so an address that the provider doubts is not used.
 */
export function endUserIn(claims: Claims, userClaim: string): Required<EndUser> {
  const isDoubted = userClaim === 'email' && String(claims.email_verified) === 'false';
  const named = isDoubted ? undefined : claims[userClaim];
  const isUsable =
    typeof named === 'string' && named.length <= MAX_HEADER_LENGTH && /^\P{Cc}+$/u.test(named);
  return { person: personIdOf(claims), user: isUsable ? named : claims.sub };
}

export function personIdOf({ iss, sub }: Claims): string {
  return `oidc-${sha256(JSON.stringify([iss, sub])).slice(0, 32)}`;
}
