import { Injectable } from '@nestjs/common';
import { MeshKey } from '#mesh-state';
import { type SignInSetup } from '#protocol';
import { isLoopbackUrl } from '#service-kit';
import { RegistryConfig } from '../registry.config.js';
import { type CallRights, callRightsOf, type Groups } from './groups.js';
import { oidcSettingsOf } from './oidc-settings.js';

/** Everyone who signs in by name is in it. */
export const DEV_GROUP = 'dev';

const DEV_GROUPS: Groups = new Map([
  [DEV_GROUP, { roles: ['agent'], permissions: ['*'], domains: [] }],
]);

/** Whether and how people sign in outside the console. */
@Injectable()
export class SignInPolicy {
  readonly setup?: SignInSetup;
  private readonly groups: Groups;

  constructor(config: RegistryConfig, meshKey: MeshKey) {
    const { publicUrl: public_url, devMode } = config;
    const oidc = oidcSettingsOf(config);
    this.groups = oidc?.groups ?? DEV_GROUPS;
    if (public_url === undefined || meshKey.id === undefined) return;
    if (oidc) this.setup = { method: 'oidc', public_url };
    else if (devMode && isLoopbackUrl(new URL(public_url))) {
      this.setup = { method: 'dev', public_url };
    }
  }

  /** Undefined for a person who may call no skills. */
  rightsOf(memberships: string[]): CallRights | undefined {
    return callRightsOf(memberships, this.groups);
  }
}
