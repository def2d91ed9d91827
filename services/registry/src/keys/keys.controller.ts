import { Controller, type OnApplicationBootstrap } from '@nestjs/common';
import {
  type Actor,
  AdminTrail,
  type Author,
  Catalog,
  infoOf,
  meshAuthor,
  Operation,
  type StoredKey,
  keyInfoOf,
} from '#mesh-state';
import {
  type CreatedKey,
  generateKey,
  type OutputOf,
  type ParsedRequest,
  SkillbusError,
  stateOfKey,
  type KeyInfo,
} from '#protocol';
import { Logger, pageOf, Storage } from '#service-kit';
import { SignIns } from '../oauth/sign-ins.service.js';
import { RegistryConfig } from '../registry.config.js';
import { CatalogStore } from '../storage/catalog-store.js';
import { type Grant, isListed, findKeys, replaced, successorOf, toStored } from './stored-keys.js';

const FIRST_ADMIN: Grant = {
  name: 'admin',
  roles: ['admin'],
  permissions: [],
  domains: [],
  unattended: false,
};

@Controller()
export class KeysController implements OnApplicationBootstrap {
  constructor(
    private readonly store: CatalogStore,
    private readonly storage: Storage,
    private readonly catalog: Catalog,
    private readonly signIns: SignIns,
    private readonly trail: AdminTrail,
    private readonly config: RegistryConfig,
    private readonly logger: Logger,
  ) {}

  /** A configured key that was revoked or rotated stays so; a new secret under its id is a new key. */
  async onApplicationBootstrap(): Promise<void> {
    const configured = toStored(this.config.adminKey, FIRST_ADMIN);
    const { after, changed } = await this.storage.setUp('the first admin key', () =>
      this.store.change('key', configured.id, (key) =>
        key?.hash === configured.hash ? key : configured,
      ),
    );
    if (changed) await this.record(meshAuthor('configuration'), 'keys.create', after);
    const state = stateOfKey(after);
    if (state !== 'active') this.logger.warn(`The key in SKILLBUS_ADMIN_KEY is ${state}`);
  }

  @Operation('keys.create')
  async create(actor: Actor, grant: Grant): Promise<CreatedKey> {
    if (grant.roles.includes('publisher') && grant.domains.length === 0) {
      const cure = 'Name the domains that it may publish to, or * for all.';
      throw SkillbusError.of('BAD_REQUEST', `A publisher's key needs domains. ${cure}`, {
        reason: { kind: 'domains_required' },
      });
    }
    const key = generateKey();
    const stored = await this.add(toStored(key, grant));
    await this.record(actor, 'keys.create', stored);
    return { ...infoOf(stored), key };
  }

  @Operation('keys.list')
  async list(_actor: Actor, request: ParsedRequest<'keys.list'>): Promise<OutputOf<'keys.list'>> {
    const { items, next } = pageOf(await this.listed(), request, (key) => key.id);
    return { keys: items.map(infoOf), next };
  }

  /** The new key comes first, so that a failure halfway cannot leave the caller with none. */
  @Operation('keys.rotate')
  async rotate(actor: Actor, request: ParsedRequest<'keys.rotate'>): Promise<CreatedKey> {
    const [old] = findKeys(request.key, await this.listed());
    if (old.session) {
      throw SkillbusError.of('CONFLICT', 'A session is not rotated. Its person signs in again.');
    }
    const key = generateKey();
    const successor = await this.add(successorOf(old, key, request.expires_in_ms));
    const { after } = await this.store
      .change('key', old.id, (current = old) => replaced(current, successor.id, request.grace_ms))
      .catch(async (error: unknown) => {
        await this.store.remove('key', successor.id);
        throw error;
      });
    await this.record(actor, 'keys.create', successor);
    await this.record(actor, 'keys.rotate', after);
    return { ...infoOf(successor), key };
  }

  @Operation('keys.revoke')
  async revoke(
    actor: Actor,
    request: ParsedRequest<'keys.revoke'>,
  ): Promise<OutputOf<'keys.revoke'>> {
    const signIns = (await this.signIns.active()).map(keyInfoOf);
    const meant = findKeys(request.key, [...(await this.listed()), ...signIns]);
    return { keys: await Promise.all(meant.map((key) => this.revokeOne(actor, key))) };
  }

  private async revokeOne(actor: Actor, found: StoredKey | KeyInfo): Promise<KeyInfo> {
    const revoked_at = new Date().toISOString();
    if (!('hash' in found)) {
      await this.signIns.end(found.id, actor);
      return { ...found, revoked_at };
    }
    const { after, changed } = await this.store.change('key', found.id, (key = found) =>
      key.revoked_at ? key : { ...key, revoked_at },
    );
    if (changed) await this.record(actor, 'keys.revoke', after);
    return infoOf(after);
  }

  private async add(key: StoredKey): Promise<StoredKey> {
    await this.store.change('key', key.id, (taken) => {
      if (taken) throw SkillbusError.of('CONFLICT', 'The new id was taken. Try again.');
      return key;
    });
    return key;
  }

  private async listed(): Promise<StoredKey[]> {
    await this.catalog.confirm();
    return [...this.catalog.keys()].filter(isListed);
  }

  private record(author: Author, action: string, key: StoredKey): Promise<void> {
    const { caller, created_at, revoked_at, ...details } = infoOf(key);
    return this.trail.record(author, { action, details: { name: caller.name, ...details } });
  }
}
