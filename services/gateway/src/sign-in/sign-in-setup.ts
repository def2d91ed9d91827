import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { type SignInSetup, SkillbusError } from '#protocol';
import { Broker } from '#service-kit';

const FRESH_MS = 10_000;
const TIMEOUT_MS = 2000;

/** How people sign in to this mesh, as the registry last said. */
@Injectable()
export class SignInSetups {
  private readonly cache: LRUCache<'current', { setup: SignInSetup | null }>;

  constructor(broker: Broker) {
    this.cache = new LRUCache({
      max: 1,
      ttl: FRESH_MS,
      allowStaleOnFetchRejection: true,
      noDeleteOnFetchRejection: true,
      fetchMethod: async () => ({
        setup: await broker.ask('mesh.registry.sign_in_setup', {}, TIMEOUT_MS),
      }),
    });
  }

  /** Throws `NOT_FOUND` if they cannot. */
  async current(): Promise<SignInSetup> {
    const { setup } = await this.cache.forceFetch('current');
    if (setup) return setup;
    throw SkillbusError.of(
      'NOT_FOUND',
      'People cannot sign in to this mesh. An operator must give the registry an identity ' +
        'provider and SKILLBUS_MESH_KEY.',
    );
  }
}
