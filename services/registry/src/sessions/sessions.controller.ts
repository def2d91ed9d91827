import { randomBytes } from 'node:crypto';
import { Controller } from '@nestjs/common';
import { type Actor, AdminTrail, Catalog, infoOf, Operation, type StoredKey } from '#mesh-state';
import {
  type CreatedKey,
  type KeyInfo,
  type OidcStart,
  type OutputOf,
  type ParsedRequest,
  SkillbusError,
  stateOfKey,
} from '#protocol';
import { sha256 } from '#service-kit';
import { RegistryConfig } from '../registry.config.js';
import { CatalogStore } from '../storage/catalog-store.js';
import type { Rights } from './groups.js';
import { IdentityProvider } from './identity-provider.js';

/** Each caller's sessions reuse this many ids, so signing in never grows the catalog. */
const SESSIONS_PER_CALLER = 10;

type SessionOwner = Rights &
  Pick<StoredKey, 'caller' | 'unattended' | 'requires_user_token' | 'session' | 'opener'>;

/** A session is a short-lived key, so every service checks it as it does any other. */
@Controller()
export class SessionsController {
  constructor(
    private readonly store: CatalogStore,
    private readonly catalog: Catalog,
    private readonly trail: AdminTrail,
    private readonly config: RegistryConfig,
    private readonly provider: IdentityProvider,
  ) {}

  @Operation('sessions.open')
  openWithKey({ key, requestId }: Actor): Promise<CreatedKey> {
    const stored = this.catalog.key(key.id);
    if (!stored || key.session) {
      throw SkillbusError.of('FORBIDDEN', 'A session cannot open another. Sign in with a key.');
    }
    const { id, hash, caller, roles, permissions, domains, unattended, requires_user_token } =
      stored;
    const rights = { roles, permissions, domains, unattended, requires_user_token };
    return this.open({ caller, ...rights, session: 'key', opener: { id, hash } }, requestId);
  }

  @Operation('sessions.close')
  async close(actor: Actor): Promise<KeyInfo> {
    const { id, session, created_at } = actor.key;
    if (!session) {
      throw SkillbusError.of('BAD_REQUEST', 'This key is no session. End it with keys.revoke.');
    }
    const revoked_at = new Date().toISOString();
    await this.store.change('key', id, (current) => {
      if (current?.created_at === created_at) return { ...current, revoked_at };
      throw SkillbusError.of('UNAUTHENTICATED', 'This session has ended already.');
    });
    await this.trail.record(actor, { action: 'sessions.close', details: { id } });
    return { ...infoOf(actor.key), revoked_at };
  }

  @Operation('oidc.status')
  status(): OutputOf<'oidc.status'> {
    return { enabled: this.provider.isConfigured };
  }

  @Operation('oidc.start')
  start(): Promise<OidcStart> {
    return this.provider.start();
  }

  @Operation('oidc.finish')
  async finish(
    { requestId }: Pick<Actor, 'requestId'>,
    request: ParsedRequest<'oidc.finish'>,
  ): Promise<CreatedKey> {
    const person = await this.provider.identify(request);
    return this.open({ ...person, unattended: false, session: 'oidc' }, requestId);
  }

  private async open(owner: SessionOwner, requestId: string): Promise<CreatedKey> {
    await this.catalog.confirm();
    for (const { id, occupant } of this.slotsFor(owner)) {
      const key = `sb_${id}_${randomBytes(24).toString('hex')}`;
      const session: StoredKey = { id, ...owner, ...this.lifetime(), hash: sha256(key) };
      // Another sign-in of the same person may have taken the slot just now.
      const { changed } = await this.store.change('key', id, (current) =>
        current && current.hash !== occupant?.hash ? current : session,
      );
      if (!changed) continue;

      const { caller, created_at, ...details } = infoOf(session);
      await this.trail.record({ caller, requestId }, { action: 'sessions.open', details });
      return { ...infoOf(session), key };
    }
    throw SkillbusError.of('RATE_LIMITED', 'This caller is signing in too often. Try again.');
  }

  /** Those whose session has ended come first, then the unused, then the oldest in use. */
  private slotsFor({ caller }: SessionOwner): { id: string; occupant?: StoredKey }[] {
    const rank = (occupant?: StoredKey): number => {
      if (!occupant) return 1;
      return stateOfKey(occupant) === 'active' ? Date.parse(occupant.created_at) : 0;
    };
    return Array.from({ length: SESSIONS_PER_CALLER }, (_, slot) => {
      const id = `s${sha256(`${caller.id} ${slot}`).slice(0, 23)}`;
      return { id, occupant: this.catalog.key(id) };
    }).sort((a, b) => rank(a.occupant) - rank(b.occupant));
  }

  private lifetime(): Pick<KeyInfo, 'created_at' | 'expires_at'> {
    const now = Date.now();
    return {
      created_at: new Date(now).toISOString(),
      expires_at: new Date(now + this.config.sessionMs).toISOString(),
    };
  }
}
