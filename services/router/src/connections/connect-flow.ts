import { Injectable } from '@nestjs/common';
import {
  type AccountEntry,
  AccountStore,
  Catalog,
  meshAuthor,
  type Person,
  PersonProofs,
  type StoredConnection,
  type Tokens,
} from '#mesh-state';
import { type ConnectedAccount, type ConnectStart, SkillbusError } from '#protocol';
import { Logger, newId } from '#service-kit';
import { RouterConfig } from '../router.config.js';
import { authorOf, summaryOf } from './account.js';
import { ConnectionEvents } from './connection-events.js';
import { type Link, Links } from './links.js';
import { type Authorization, OAuthClient, type ProviderError } from './oauth-client.js';

const ASK_AGAIN = 'Ask your assistant again, and it will give you a new link.';

/** By the reason that the audit trail gives. */
const REFUSALS = {
  expired: `This link has expired. ${ASK_AGAIN}`,
  used: `This link has already been used. If your account is not connected, ask your assistant again.`,
  changed: `This connection has been changed or removed. ${ASK_AGAIN}`,
  another_person:
    'This link was made for another person, so nothing was connected. Use only links that your own assistant gives you.',
  another_visit: `This answer belongs to another visit to the provider, so nothing was connected. ${ASK_AGAIN}`,
  denied: 'Access was not granted, so nothing was connected. To try again, open the link again.',
  bad_code: `The provider says that its code has expired or has been used, so nothing was connected. ${ASK_AGAIN}`,
};

/**
 * Takes a person from a link to a connected account. The link's page puts an attempt in the
 * browser's cookie, and only that browser can bring the provider's answer back.
 */
@Injectable()
export class ConnectFlow {
  constructor(
    private readonly links: Links,
    private readonly store: AccountStore,
    private readonly oauth: OAuthClient,
    private readonly proofs: PersonProofs,
    private readonly catalog: Catalog,
    private readonly events: ConnectionEvents,
    private readonly config: RouterConfig,
    private readonly logger: Logger,
  ) {}

  /** It stores nothing, so a model or a chat's preview that fetches the link does not use it up. */
  async start(sealed: string, proof = ''): Promise<ConnectStart> {
    const link = this.links.open('link', sealed);
    if (!link) {
      throw SkillbusError.of(
        'NOT_FOUND',
        `This link is incomplete, or is not from here. ${ASK_AGAIN}`,
      );
    }
    const { connection } = await this.check(link);
    if (link.owner.person !== undefined) {
      const visitor = this.proofs.open(proof);
      if (visitor.person !== link.owner.person) await this.refuse(link, 'another_person', visitor);
    }
    const { url, ...authorization } = await this.oauth.begin(connection);
    const { name, hosts, scopes, generation } = connection;
    const attempt = this.links.seal('attempt', { ...link, ...authorization, generation });
    const is_https = this.config.publicUrl?.startsWith('https:') === true;
    return { name, hosts, scopes, owner: link.owner, is_https, url, attempt };
  }

  async finish(name: string, query: string, sealed = ''): Promise<ConnectedAccount> {
    const attempt = this.links.open('attempt', sealed);
    if (!attempt) return this.refuseStranger(name);
    const answer = new URLSearchParams(query);
    if (attempt.connection !== name || answer.get('state') !== attempt.state) {
      await this.refuse(attempt, 'another_visit');
    }
    const { connection, entry } = await this.check(attempt);
    if (connection.generation !== attempt.generation) await this.refuse(attempt, 'changed');
    if (answer.get('error') === 'access_denied') await this.refuse(attempt, 'denied');
    await this.store.requireRoom();

    const { owner, generation } = attempt;
    const tokens = await this.redeem(connection, query, attempt);
    const connected_at = new Date().toISOString();
    const account = {
      ...owner,
      connection: name,
      generation,
      grant: newId(),
      connected_at,
      tokens,
    };
    if (!(await this.store.write(entry, account))) await this.refuse(attempt, 'used');
    await this.events.record(authorOf(owner), 'connected', account, { account: entry.id });
    return summaryOf(entry.id, account, connection);
  }

  private async check(link: Link): Promise<{ connection: StoredConnection; entry: AccountEntry }> {
    if (link.expires <= Date.now()) await this.refuse(link, 'expired');
    await this.catalog.refresh();
    const connection = this.catalog.connection(link.connection);
    if (!connection) return this.refuse(link, 'changed');
    const entry = await this.store.read(this.store.idOf(link.connection, link.owner));
    if (entry.revision !== link.revision) await this.refuse(link, 'used');
    return { connection, entry };
  }

  private async redeem(
    connection: StoredConnection,
    query: string,
    attempt: Link & Authorization,
  ): Promise<Tokens> {
    try {
      return await this.oauth.redeem(connection, query, attempt);
    } catch (thrown) {
      const error = thrown as ProviderError;
      if (error.hasGrantEnded) return this.refuse(attempt, 'bad_code');
      this.logger.warn(
        { connection: connection.name },
        `No account was connected: ${error.message}`,
      );
      throw SkillbusError.of(
        'UNAVAILABLE',
        `The provider gave no token${error.code ? ` (${error.code})` : ''}, so nothing was connected. ` +
          "Open the link again. If that does not help, an admin must check the connection's settings.",
      );
    }
  }

  private async refuse(
    { connection, owner }: Link,
    reason: keyof typeof REFUSALS,
    visitor?: Person,
  ): Promise<never> {
    const author = visitor ? authorOf(visitor) : meshAuthor('connections');
    await this.events.record(author, 'refused', { ...owner, connection }, { reason });
    throw SkillbusError.of('FORBIDDEN', REFUSALS[reason]);
  }

  /** As when someone passes on the provider's page in place of their link, or replays an answer. */
  private async refuseStranger(connection: string): Promise<never> {
    if (this.catalog.connection(connection)) await this.events.recordStranger(connection);
    throw SkillbusError.of(
      'FORBIDDEN',
      'This browser did not begin to connect that account, or has already finished, so nothing was ' +
        'changed. Open the link from your own assistant, and finish in the same browser.',
    );
  }
}
