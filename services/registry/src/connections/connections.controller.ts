import { Controller } from '@nestjs/common';
import { canonicalJson } from '#json';
import {
  AccountStore,
  type Actor,
  AdminTrail,
  Catalog,
  isAdmin,
  mayPublishTo,
  MeshKey,
  Operation,
  requirePublicUrl,
  secretContextOf,
  type StoredConnection,
} from '#mesh-state';
import {
  type Connection,
  type ConnectionInfo,
  type KeyInfo,
  type OutputOf,
  type ParsedRequest,
  redirectUriOf,
  SkillbusError,
} from '#protocol';
import { isSecureUrl, newId } from '#service-kit';
import { RegistryConfig } from '../registry.config.js';
import { CatalogStore } from '../storage/catalog-store.js';

@Controller()
export class ConnectionsController {
  constructor(
    private readonly store: CatalogStore,
    private readonly accounts: AccountStore,
    private readonly catalog: Catalog,
    private readonly meshKey: MeshKey,
    private readonly trail: AdminTrail,
    private readonly config: RegistryConfig,
  ) {}

  @Operation('connections.add')
  async add(
    actor: Actor,
    { client_secret, ...connection }: ParsedRequest<'connections.add'>,
  ): Promise<OutputOf<'connections.add'>> {
    this.meshKey.require();
    requirePublicUrl(this.config.publicUrl);
    requireTls(connection);
    const sealed_secret =
      client_secret && this.meshKey.seal(secretContextOf(connection), client_secret);

    const { before, after } = await this.store.change('connection', connection.name, (current) => {
      const isSameGrant = current && grantOf(current) === grantOf(connection);
      if (!isSameGrant) return { ...connection, sealed_secret, generation: newId() };
      // So that hosts or domains can be changed by an admin who does not have the secret at hand.
      const { generation } = current;
      return { ...connection, sealed_secret: sealed_secret ?? current.sealed_secret, generation };
    });
    const must_reconnect = before !== undefined && before.generation !== after.generation;
    await this.trail.record(actor, {
      action: 'connections.add',
      details: { ...connection, must_reconnect },
    });
    if (must_reconnect) await this.accounts.removeAll(connection.name);
    await this.catalog.confirm();
    return { ...this.infoOf(after, actor.key), must_reconnect };
  }

  @Operation('connections.list')
  async list({ key }: Actor): Promise<OutputOf<'connections.list'>> {
    await this.catalog.confirm();
    const isShown = ({ domains }: Connection): boolean =>
      isAdmin(key) || domains.some((domain) => domain === '*' || mayPublishTo(key, domain));
    const shown = this.catalog.connections().filter(isShown);
    const connections = shown.map((connection) => this.infoOf(connection, key));
    return { connections, public_url: this.config.publicUrl };
  }

  /** Accounts go second, and also when the connection is gone, so that a repeat finishes the job. */
  @Operation('connections.remove')
  async remove(
    actor: Actor,
    { name }: ParsedRequest<'connections.remove'>,
  ): Promise<OutputOf<'connections.remove'>> {
    const existed = (await this.store.read('connection', name)) !== undefined;
    if (existed) await this.store.remove('connection', name);
    const accounts = await this.accounts.removeAll(name);
    if (!existed && accounts === 0) {
      const cure = '"skillbus connections list" shows those that there are.';
      throw SkillbusError.of('NOT_FOUND', `There is no connection named ${name}. ${cure}`);
    }
    await this.trail.record(actor, { action: 'connections.remove', details: { name, accounts } });
    return { accounts };
  }

  private infoOf(stored: StoredConnection, key: KeyInfo): ConnectionInfo {
    const { sealed_secret, generation, ...connection } = stored;
    const { publicUrl } = this.config;
    const skills = [...this.catalog.releases()]
      .filter((release) => mayPublishTo(key, release.domain))
      .filter((release) =>
        this.catalog.contractsInTraffic(release).some((each) => each.connection === stored.name),
      );
    return {
      ...connection,
      has_client_secret: sealed_secret !== undefined,
      redirect_uri: publicUrl && redirectUriOf(publicUrl, stored.name),
      skills: skills.map(({ name }) => name).sort(),
    };
  }
}

function requireTls(connection: Connection): void {
  for (const field of ['authorize_url', 'token_url', 'revoke_url'] as const) {
    const url = connection[field];
    if (url === undefined || isSecureUrl(url)) continue;
    const rule = 'must begin with https://. Plain http is taken only on localhost.';
    throw SkillbusError.of('BAD_REQUEST', `${field} ${rule}`);
  }
}

/** What users agreed to. If it changes, their tokens must not be used or sent anywhere again. */
function grantOf({ token_url, client_id, scopes, resource }: Connection): string {
  return canonicalJson([token_url, client_id, scopes.toSorted(), resource ?? null]);
}
