import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { type EndUser, findHeaderProblem, MEBIBYTE, SkillbusError } from '#protocol';
import { Broker } from '#service-kit';
import { NOT_SIGNED, refuseUserToken, UserTokenVerifier, type VerifiedUser } from './user-token.js';

/** How long a key that the provider has withdrawn is still trusted, while the registry answers. */
const TRUST_MS = 5 * 60_000;
/** Tokens with unknown keys must not become a flood of requests to the provider. */
const ASK_AGAIN_MS = 1000;

/** Verifies `User-Token`s, each once. The registry supplies the identity provider's keys. */
@Injectable()
export class UserTokens {
  private readonly verified = new LRUCache<string, VerifiedUser>({
    maxSize: 32 * MEBIBYTE,
    sizeCalculation: (_, token) => token.length,
  });
  private trusted?: { json: string; verifier: UserTokenVerifier };
  private asked?: { at: number; answer: Promise<UserTokenVerifier> };

  constructor(private readonly broker: Broker) {}

  /** Throws `UNAUTHENTICATED` for a token that proves nothing. */
  identify(token: string): EndUser | Promise<EndUser> {
    const now = Date.now();
    // The keys that we have stay in use meanwhile, and also if the registry is down.
    if (this.asked && now - this.asked.at > TRUST_MS) this.ask().catch(() => undefined);
    const known = this.verified.get(token);
    return known && now < known.expiresAt ? known.endUser : this.verify(token);
  }

  private async verify(token: string): Promise<EndUser> {
    const problem = findHeaderProblem({ userToken: token });
    if (problem) throw SkillbusError.of('BAD_REQUEST', problem);
    const user =
      (await this.trusted?.verifier.verify(token)) ?? (await (await this.ask()).verify(token));
    if (!user) throw refuseUserToken(NOT_SIGNED);
    this.verified.set(token, user);
    return user.endUser;
  }

  private ask(): Promise<UserTokenVerifier> {
    const at = Date.now();
    if (!this.asked || at - this.asked.at > ASK_AGAIN_MS) this.asked = { at, answer: this.load() };
    return this.asked.answer;
  }

  private async load(): Promise<UserTokenVerifier> {
    const trust = await this.broker.ask('mesh.registry.user_token_trust', {});
    const json = JSON.stringify(trust);
    if (json !== this.trusted?.json) {
      this.trusted = { json, verifier: new UserTokenVerifier(trust) };
      this.verified.clear();
    }
    return this.trusted.verifier;
  }
}
