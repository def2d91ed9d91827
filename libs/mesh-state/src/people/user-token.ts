import type { JWTVerifyGetKey } from 'jose';
import { type EndUser, HEADERS, SkillbusError, type UserTokenTrust } from '#protocol';
import { type Claims, endUserIn } from './claims.js';

/** The provider's clock may be ahead of ours. An expiry gets no such grace. */
const CLOCK_TOLERANCE_SECONDS = 60;

export interface VerifiedUser {
  endUser: Required<EndUser>;
  /** In epoch milliseconds. */
  expiresAt: number;
}

/** Checks tokens against one set of the identity provider's keys. */
export class UserTokenVerifier {
  private keys?: JWTVerifyGetKey;

  constructor(private readonly trust: UserTokenTrust) {}

  /** Undefined if none of these keys is the token's. Throws `UNAUTHENTICATED` for any other fault. */
  async verify(token: string): Promise<VerifiedUser | undefined> {
    const { createLocalJWKSet, errors, jwtVerify } = await import('jose');
    const { issuer, audiences, user_claim, keys } = this.trust;
    this.keys ??= createLocalJWKSet({ keys: keys });
    try {
      const { payload } = await jwtVerify<Claims>(token, this.keys, {
        issuer,
        audience: audiences,
        requiredClaims: ['exp', 'sub'],
        clockTolerance: CLOCK_TOLERANCE_SECONDS,
      });
      const expiresAt = (payload.exp ?? 0) * 1000;
      if (expiresAt <= Date.now()) throw refuseUserToken(faultOfClaim('exp', this.trust));
      return { endUser: endUserIn(payload, user_claim), expiresAt };
    } catch (error) {
      if (error instanceof errors.JWKSNoMatchingKey) return undefined;
      if (error instanceof errors.JWTExpired || error instanceof errors.JWTClaimValidationFailed) {
        const isMissing = error.reason === 'missing';
        const { claim } = error;
        throw refuseUserToken(
          isMissing ? `has no ${claim} claim.` : faultOfClaim(claim, this.trust),
        );
      }
      if (!(error instanceof errors.JOSEError)) throw error;
      throw refuseUserToken(NOT_SIGNED);
    }
  }
}

export const NOT_SIGNED =
  'is not a JWT that the mesh\'s identity provider has signed. Send the token alone, with no "Bearer".';

function faultOfClaim(claim: string, { issuer, audiences }: UserTokenTrust): string {
  switch (claim) {
    case 'exp':
      return 'has expired. Get the user a new one.';
    case 'aud':
      return `is for another audience. Get one for ${audiences.join(' or ')}.`;
    case 'iss':
      return `has another issuer than ${issuer}.`;
    default:
      return `has a ${claim} claim that is not valid.`;
  }
}

export function refuseUserToken(fault: string): SkillbusError {
  return SkillbusError.of('UNAUTHENTICATED', `The ${HEADERS.userToken} ${fault}`, {
    reason: { kind: 'invalid_user_token' },
  });
}
