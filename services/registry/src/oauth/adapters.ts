import type { Adapter, AdapterFactory } from 'oidc-provider';
import type { TokenKind } from '#mesh-state';
import type { PendingStore } from './pending-store.js';
import type { RegisteredClients } from './registered-clients.js';
import type { TokenStore } from './token-store.js';

export interface Stores {
  clients: RegisteredClients;
  pending: PendingStore;
  tokens: TokenStore;
}

const nothing = (): Promise<undefined> => Promise.resolve(undefined);

const KEEPS_NOTHING: Adapter = {
  upsert: nothing,
  find: nothing,
  findByUid: nothing,
  findByUserCode: nothing,
  consume: nothing,
  destroy: nothing,
  revokeByGrantId: nothing,
};

/**
 * Where the library keeps each of its models. It keeps no `Session`, so every request is put to
 * the person. Tokens are never removed one by one: they go with their grant.
 */
export function adaptersFor({ clients, pending, tokens }: Stores): AdapterFactory {
  const forToken = (kind: TokenKind): Partial<Adapter> => ({
    upsert: (token, payload) => tokens.save(kind, token, payload),
    find: (token) => tokens.find(kind, token),
    consume: (token) => tokens.consume(kind, token),
  });
  const forPending = (model: string): Partial<Adapter> => ({
    upsert: (id, payload) => pending.upsert(`${model} ${id}`, payload),
    find: (id) => pending.find(`${model} ${id}`),
    destroy: (id) => pending.destroy(`${model} ${id}`),
  });
  const adapters: Partial<Record<string, Partial<Adapter>>> = {
    Client: { find: (id) => Promise.resolve(clients.find(id)) },
    Interaction: forPending('Interaction'),
    ReplayDetection: forPending('ReplayDetection'),
    Grant: {
      upsert: (id, payload) => tokens.saveGrant(id, payload),
      find: (id) => tokens.findGrant(id),
      destroy: (id) => tokens.revokeGrant(id),
    },
    AuthorizationCode: forToken('AuthorizationCode'),
    AccessToken: forToken('AccessToken'),
    RefreshToken: forToken('RefreshToken'),
  };
  return (model) => ({ ...KEEPS_NOTHING, ...adapters[model] });
}
