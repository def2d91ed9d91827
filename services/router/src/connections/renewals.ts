import { Injectable } from '@nestjs/common';
import { Catalog, type StoredConnection } from '#mesh-state';
import { type ConnectionToken, SkillbusError } from '#protocol';
import { isWorking, type WorkingAccount } from './account.js';
import { Links } from './links.js';
import { TokenSource } from './token-source.js';

/** For a token that is overdue, because its refresh is under way or has failed. */
const ASK_AGAIN_MS = 250;

/** Keeps an attempt that outlasts its token, such as a job's, supplied with the next one. */
@Injectable()
export class Renewals {
  constructor(
    private readonly catalog: Catalog,
    private readonly tokens: TokenSource,
    private readonly links: Links,
  ) {}

  tokenFor(
    { name, hosts }: StoredConnection,
    id: string,
    { grant, tokens }: WorkingAccount,
    deadline: number,
  ): ConnectionToken {
    const { access_token: token, refresh_token, refresh_at = Infinity } = tokens;
    if (refresh_token === undefined || deadline <= refresh_at) return { token, hosts, grant };
    const ticket = this.links.seal('renewal', {
      connection: name,
      account: id,
      grant,
      expires: deadline,
    });
    const at = Date.now() < refresh_at ? refresh_at : Date.now() + ASK_AGAIN_MS;
    return { token, hosts, grant, renewal: { at, ticket } };
  }

  async renew(sealed: string): Promise<ConnectionToken> {
    const ticket = this.links.open('renewal', sealed);
    const connection = ticket && this.catalog.connection(ticket.connection);
    if (connection && Date.now() < ticket.expires) {
      const { id, account } = await this.tokens.current(connection, ticket.account);
      if (isWorking(account, connection) && account.grant === ticket.grant) {
        return this.tokenFor(connection, id, account, ticket.expires);
      }
    }
    throw SkillbusError.of('FORBIDDEN', "The user's account is no longer connected.");
  }
}
