import { Injectable } from '@nestjs/common';
import { type AccountEntry, AccountStore, type Author, Catalog } from '#mesh-state';
import type { AccountOwner, ConnectedAccount, OutputOf, ParsedRequest } from '#protocol';
import { Logger } from '#service-kit';
import { summaryOf } from './account.js';
import { ConnectionEvents } from './connection-events.js';
import { OAuthClient } from './oauth-client.js';

/** Lists and removes accounts. Whoever calls it has checked who may. */
@Injectable()
export class ConnectedAccounts {
  constructor(
    private readonly store: AccountStore,
    private readonly catalog: Catalog,
    private readonly oauth: OAuthClient,
    private readonly events: ConnectionEvents,
    private readonly logger: Logger,
  ) {}

  /** Without an owner, it lists everybody's. */
  async list(
    owner: AccountOwner | undefined,
    { connection = '*', after, limit }: Omit<ParsedRequest<'connections.accounts'>, 'all'>,
  ): Promise<OutputOf<'connections.accounts'>> {
    await this.catalog.refresh();
    const accounts: ConnectedAccount[] = [];
    if (!this.catalog.hasConnections) return { accounts };

    const ids = owner ? this.store.idOf(connection, owner) : `*.*.${connection}`;
    for await (const entry of this.store.entries(ids, Number(after) || 0)) {
      const account = this.summarize(entry);
      if (!account) continue;
      if (accounts.length === limit) return { accounts, next: String(entry.revision - 1) };
      accounts.push(account);
    }
    return { accounts };
  }

  /** The tokens are deleted first, so a provider that is down cannot keep a user from leaving. */
  async disconnect(author: Author, id: string): Promise<ConnectedAccount | undefined> {
    const entry = await this.store.read(id);
    const { account } = entry;
    if (!account) return undefined;
    await this.store.remove(id);
    await this.events.record(author, 'disconnected', account, { account: id });

    const connection = this.catalog.connection(account.connection);
    if (connection?.revoke_url && connection.generation === account.generation && account.tokens) {
      await this.oauth.revoke(connection, account.tokens).catch((error: unknown) => {
        const labels = { connection: connection.name };
        this.logger.warn(labels, `A deleted token could not be revoked: ${String(error)}`);
      });
    }
    return this.summarize(entry);
  }

  private summarize({ id, account }: AccountEntry): ConnectedAccount | undefined {
    const connection = account && this.catalog.connection(account.connection);
    return connection && summaryOf(id, account, connection);
  }
}
