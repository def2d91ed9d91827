import type { MeshKey, SignInStore } from '#mesh-state';
import type { Logger, PublicFetcher, Storage } from '#service-kit';
import type { RegistryConfig } from '../registry.config.js';
import type { SignInPolicy } from '../sessions/sign-in-policy.js';
import { AuthorizationServer } from './authorization-server.js';
import { Consents } from './consents.js';
import { createProvider } from './create-provider.js';
import { clientDocumentFetch } from './fetch-client-document.js';
import { PendingStore } from './pending-store.js';
import { RegisteredClients } from './registered-clients.js';
import { SharedRefreshes } from './shared-refreshes.js';
import type { SignIns } from './sign-ins.service.js';
import { TokenStore } from './token-store.js';

export interface OAuth {
  server: AuthorizationServer;
  consents: Consents;
}

interface Parts {
  publicUrl: string;
  config: RegistryConfig;
  policy: SignInPolicy;
  signIns: SignIns;
  store: SignInStore;
  meshKey: MeshKey;
  storage: Storage;
  fetcher: PublicFetcher;
  logger: Logger;
}

export async function loadOAuth(parts: Parts): Promise<OAuth> {
  const { publicUrl, config, policy, signIns, store, meshKey } = parts;
  const pending = await PendingStore.open(parts.storage);
  const refreshes = new SharedRefreshes(pending, meshKey);
  const provider = createProvider({
    publicUrl,
    tokenMs: config.mcpTokenMs,
    signInMs: config.mcpSignInMs,
    cookieKey: meshKey.derive('oauth cookies'),
    clients: new RegisteredClients(meshKey),
    pending,
    tokens: new TokenStore(store, signIns, policy, meshKey),
    fetch: clientDocumentFetch(parts.fetcher),
    hasRights: async (id) => policy.rightsOf((await store.get(id))?.groups ?? []) !== undefined,
  });
  return {
    server: new AuthorizationServer(provider, refreshes, signIns, parts.logger),
    consents: new Consents(provider, policy, signIns, config.mcpSignInMs),
  };
}
