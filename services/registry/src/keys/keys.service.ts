import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { Catalog, type StoredKey } from '#catalog';
import { AdminTrail, type Author, meshAuthor } from '#events';
import {
  type CreatedKey,
  type CreateKeyRequest,
  generateKey,
  keyIdOf,
  type KeyInfo,
  type OutputOf,
  SkillbusError,
} from '#protocol';
import { Logger, type PageDto, pageOf, sha256, Storage } from '#runtime';
import { CatalogStore } from '../catalog-store.js';
import { RegistryConfig } from '../registry.config.js';

type Grant = Required<CreateKeyRequest>;

const FIRST_ADMIN: Grant = {
  name: 'admin',
  roles: ['admin'],
  permissions: [],
  domains: [],
  unattended: false,
};

@Injectable()
export class KeysService implements OnApplicationBootstrap {
  constructor(
    private readonly store: CatalogStore,
    private readonly storage: Storage,
    private readonly catalog: Catalog,
    private readonly trail: AdminTrail,
    private readonly config: RegistryConfig,
    private readonly logger: Logger,
  ) {}

  /** A configured key that was revoked stays revoked; a new secret under its id is a new key. */
  async onApplicationBootstrap(): Promise<void> {
    const configured = toStored(this.config.adminKey, FIRST_ADMIN);
    const { after, changed } = await this.storage.setUp('the first admin key', () =>
      this.store.change('key', configured.id, (key) =>
        key?.hash === configured.hash ? key : configured,
      ),
    );
    if (changed) await this.record(meshAuthor('configuration'), 'keys.create', after);
    if (after.revoked_at) this.logger.warn('The key in SKILLBUS_ADMIN_KEY has been revoked');
  }

  async create(author: Author, grant: Grant): Promise<CreatedKey> {
    if (grant.roles.includes('publisher') && grant.domains.length === 0) {
      const cure = 'Name the domains that it may publish to, or * for all.';
      throw SkillbusError.of('BAD_REQUEST', `A publisher's key needs domains. ${cure}`);
    }
    const key = generateKey();
    const stored = toStored(key, grant);
    await this.store.change('key', stored.id, (taken) => {
      if (taken) throw SkillbusError.of('CONFLICT', 'The new id was taken. Try again.');
      return stored;
    });
    await this.record(author, 'keys.create', stored);
    return { ...toInfo(stored), key };
  }

  async list(request: PageDto): Promise<OutputOf<'keys.list'>> {
    await this.catalog.confirm();
    const { items, next } = pageOf([...this.catalog.keys()], request, (key) => key.id);
    return { keys: items.map(toInfo), next };
  }

  async revoke(author: Author, reference: string): Promise<KeyInfo> {
    await this.catalog.confirm();
    const found = this.find(reference);
    const { after, changed } = await this.store.change('key', found.id, (key = found) =>
      key.revoked_at ? key : { ...key, revoked_at: new Date().toISOString() },
    );
    if (changed) await this.record(author, 'keys.revoke', after);
    return toInfo(after);
  }

  /** By id, by name, or by the key itself, which is what one has in hand after a leak. */
  private find(reference: string): StoredKey {
    const byId = this.catalog.key(keyIdOf(reference) ?? reference);
    if (byId) return byId;

    const named = [...this.catalog.keys()].filter((key) => key.caller.name === reference);
    const active = named.filter((key) => !key.revoked_at);
    if (active.length > 1) {
      const ids = active.map((key) => key.id).join(', ');
      throw SkillbusError.of('CONFLICT', `Several keys have that name. Give one id of: ${ids}.`);
    }
    const key = active[0] ?? named[0];
    if (key) return key;
    throw SkillbusError.of('NOT_FOUND', 'No key has that id or name. List the keys to find it.');
  }

  private record(author: Author, action: string, key: StoredKey): Promise<void> {
    const { id, caller, roles, permissions, domains, unattended } = key;
    const details = { id, name: caller.name, roles, permissions, domains, unattended };
    return this.trail.record(author, { action, details });
  }
}

function toStored(
  key: string,
  { name, roles, permissions, domains, unattended }: Grant,
): StoredKey {
  const id = keyIdOf(key) ?? '';
  return {
    id,
    caller: { id, name },
    roles,
    permissions,
    domains,
    unattended,
    created_at: new Date().toISOString(),
    hash: sha256(key),
  };
}

function toInfo({ hash, ...info }: StoredKey): KeyInfo {
  return info;
}
