import { Controller, Inject } from '@nestjs/common';
import { MeshKey, PersonProofs, SignInStore } from '#mesh-state';
import {
  type ConsentRequest,
  type InternalOperations,
  type OAuthRequest,
  type OAuthResponse,
  SkillbusError,
} from '#protocol';
import {
  ENVIRONMENT,
  type Environment,
  Internal,
  Logger,
  PublicFetcher,
  Storage,
} from '#service-kit';
import { RegistryConfig } from '../registry.config.js';
import { SignInPolicy } from '../sessions/sign-in-policy.js';
import type { OAuth } from './load-oauth.js';
import { SignIns } from './sign-ins.service.js';

type Request<Subject extends keyof InternalOperations> = InternalOperations[Subject]['request'];

/** The authorization server of the MCP door. The gateway serves its addresses, and passes them on. */
@Controller()
export class OAuthController {
  private readonly fetcher: PublicFetcher;
  private loading?: Promise<OAuth>;

  constructor(
    private readonly config: RegistryConfig,
    private readonly policy: SignInPolicy,
    private readonly proofs: PersonProofs,
    private readonly signIns: SignIns,
    private readonly store: SignInStore,
    private readonly meshKey: MeshKey,
    private readonly storage: Storage,
    private readonly logger: Logger,
    @Inject(ENVIRONMENT) env: Environment,
  ) {
    this.fetcher = new PublicFetcher(env);
  }

  @Internal('mesh.registry.oauth')
  async answer(request: OAuthRequest): Promise<OAuthResponse> {
    return (await this.load()).server.answer(request);
  }

  @Internal('mesh.registry.consent')
  async consent({ id, proof }: Request<'mesh.registry.consent'>): Promise<ConsentRequest> {
    return (await this.load()).consents.read(id, this.proofs.open(proof));
  }

  @Internal('mesh.registry.decide_consent')
  async decide({ id, proof, allow }: Request<'mesh.registry.decide_consent'>): Promise<string> {
    return (await this.load()).consents.decide(id, this.proofs.open(proof), allow);
  }

  /** The library takes long to load, and many a mesh never needs it. */
  private load(): Promise<OAuth> {
    const { config, policy, signIns, store, meshKey, storage, fetcher, logger } = this;
    const publicUrl = policy.setup?.public_url;
    if (!publicUrl) throw SkillbusError.of('NOT_FOUND', 'People cannot sign in to this mesh.');
    const parts = { publicUrl, config, policy, signIns, store, meshKey, storage, fetcher, logger };
    return (this.loading ??= import('./load-oauth.js')
      .then(({ loadOAuth }) => loadOAuth(parts))
      .catch((error: unknown) => {
        this.loading = undefined;
        throw error;
      }));
  }
}
