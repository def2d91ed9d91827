import { OIDC_CALLBACK_PATH } from '#protocol';
import { ConfigError, isSecureUrl } from '#service-kit';
import type { RegistryConfig } from '../registry.config.js';
import { type Groups, parseGroups } from './groups.js';

export interface OidcSettings {
  issuer: URL;
  clientId: string;
  clientSecret?: string;
  callbackUrl: string;
  scope: string;
  audiences: string[];
  userClaim: string;
  groupsClaim: string;
  groups: Groups;
}

/** Undefined for a mesh with no provider. Throws a `ConfigError` for one that is half set up. */
export function oidcSettingsOf(config: RegistryConfig): OidcSettings | undefined {
  const { oidcIssuer, oidcClientId, publicUrl, oidcGroups } = config;
  if (!oidcIssuer && !oidcClientId && !oidcGroups) return undefined;

  if (!oidcIssuer || !isSecureUrl(oidcIssuer)) {
    throw new ConfigError(
      'SKILLBUS_OIDC_ISSUER must be an address such as https://login.example.com. ' +
        'Plain http is taken only on localhost.',
    );
  }
  if (!oidcClientId) {
    throw new ConfigError(
      'SKILLBUS_OIDC_CLIENT_ID must be the id that the provider gave the mesh.',
    );
  }
  if (!publicUrl) {
    throw new ConfigError(
      'For OpenID Connect, SKILLBUS_PUBLIC_URL must be the address of the gateway, such as ' +
        'https://skills.example.com.',
    );
  }
  const scopes = config.oidcScopes.flatMap((listed) => listed.split(/\s+/));
  return {
    issuer: new URL(oidcIssuer),
    clientId: oidcClientId,
    clientSecret: config.oidcClientSecret,
    callbackUrl: publicUrl + OIDC_CALLBACK_PATH,
    scope: [...new Set(['openid', ...scopes])].join(' '),
    audiences: config.userTokenAudiences ?? [oidcClientId],
    userClaim: config.oidcUserClaim,
    groupsClaim: config.oidcGroupsClaim,
    groups: parseGroups(oidcGroups ?? ''),
  };
}
