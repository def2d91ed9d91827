import { Controller, type OnModuleInit } from '@nestjs/common';
import { AdminTrail, meshAuthor, SignInKeys, SignInStore } from '#mesh-state';
import { type InternalOperations, type McpKey, SkillbusError } from '#protocol';
import { Internal } from '#service-kit';

/** Served here, so that people who have signed in go on working while the registry is down. */
@Controller()
export class McpKeysController implements OnModuleInit {
  constructor(
    private readonly store: SignInStore,
    private readonly keys: SignInKeys,
    private readonly trail: AdminTrail,
  ) {}

  onModuleInit(): Promise<void> {
    return this.store.open();
  }

  @Internal('mesh.router.mcp_key')
  async exchange(request: InternalOperations['mesh.router.mcp_key']['request']): Promise<McpKey> {
    try {
      return await this.keys.exchange(request.token);
    } catch (error) {
      // That a token expires is routine.
      const isUnknown =
        error instanceof SkillbusError && error.body.reason?.kind === 'unknown_token';
      if (isUnknown && !request.unrecorded) {
        const details = { error: 'invalid_token', reason: 'the token is unknown or revoked' };
        await this.trail.record(meshAuthor('sign-in'), { action: 'sign_ins.refuse', details });
      }
      throw error;
    }
  }
}
