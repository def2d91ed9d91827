import { Controller } from '@nestjs/common';
import { endUserIn, PersonProofs } from '#mesh-state';
import {
  findHeaderProblem,
  type RequestOf,
  type SignInSetup,
  SkillbusError,
  type UserTokenTrust,
} from '#protocol';
import { Internal } from '#service-kit';
import { callerOf } from './claims.js';
import { IdentityProvider } from './identity-provider.js';
import { DEV_GROUP, SignInPolicy } from './sign-in-policy.js';

/** Gives the other services what they need to know who someone is. */
@Controller()
export class PeopleController {
  constructor(
    private readonly policy: SignInPolicy,
    private readonly provider: IdentityProvider,
    private readonly proofs: PersonProofs,
  ) {}

  @Internal('mesh.registry.sign_in_setup')
  setup(): SignInSetup | null {
    return this.policy.setup ?? null;
  }

  @Internal('mesh.registry.user_token_trust')
  trust(): Promise<UserTokenTrust> {
    return this.provider.userTokenTrust();
  }

  @Internal('mesh.registry.prove')
  async prove(answer: RequestOf<'oidc.finish'>): Promise<string> {
    return this.proofs.issue(await this.provider.identifyPerson(answer));
  }

  @Internal('mesh.registry.prove_dev')
  proveByName({ name }: { name: string }): string {
    if (this.policy.setup?.method !== 'dev') {
      throw SkillbusError.of('FORBIDDEN', 'Signing in by name works only under "skillbus dev".');
    }
    if (findHeaderProblem({ user: name })) {
      throw SkillbusError.of('BAD_REQUEST', 'Give a name, on one line.');
    }
    const claims = { iss: 'skillbus dev', sub: name };
    const { name: callerName } = callerOf(claims);
    return this.proofs.issue({
      ...endUserIn(claims, 'sub'),
      name: callerName,
      groups: [DEV_GROUP],
    });
  }
}
