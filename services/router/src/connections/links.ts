import { Injectable } from '@nestjs/common';
import {
  type AccountEntry,
  MeshKey,
  requirePublicUrl,
  type StoredConnection,
  UnsealError,
} from '#mesh-state';
import {
  type AccountOwner,
  CONNECT_LINK_MS,
  CONNECT_PATH,
  type ErrorBody,
  meshError,
} from '#protocol';
import { RouterConfig } from '../router.config.js';
import type { Authorization } from './oauth-client.js';

/** An invitation to connect one account. It works until the account's entry changes, so only once. */
export interface Link {
  connection: string;
  owner: AccountOwner;
  revision: number;
  expires: number;
}

/** What the mesh hands out sealed and gets back, so that any router can go on and none stores it. */
interface Tickets {
  link: Link;
  /** A browser's visit to the provider. */
  attempt: Link & Authorization & { generation: string };
  /** An executor's right to the later tokens of the grant that its attempt began with. */
  renewal: { connection: string; account: string; grant: string; expires: number };
}

@Injectable()
export class Links {
  constructor(
    private readonly meshKey: MeshKey,
    private readonly config: RouterConfig,
  ) {}

  /** The message leaves the link out, as messages are recorded and quoted. */
  connectionRequired(
    { name }: StoredConnection,
    owner: AccountOwner,
    { revision, account }: AccountEntry,
  ): ErrorBody {
    const link = { connection: name, owner, revision, expires: Date.now() + CONNECT_LINK_MS };
    const publicUrl = requirePublicUrl(this.config.publicUrl);
    const cause = account
      ? `The user's account at ${name} no longer works, and must be connected again.`
      : `The user has not connected an account at ${name}.`;
    return meshError(
      'CONNECTION_REQUIRED',
      `${cause} Nothing ran. Have them open the link in connect_url, and then call again.`,
      {
        reason: { kind: 'not_connected', connection: name },
        connect_url: `${publicUrl}${CONNECT_PATH}/${this.seal('link', link)}`,
      },
    );
  }

  seal<Kind extends keyof Tickets>(kind: Kind, ticket: Tickets[Kind]): string {
    return this.meshKey.seal(`connection ${kind}`, JSON.stringify(ticket));
  }

  /** Undefined unless this mesh made it. It may have expired. */
  open<Kind extends keyof Tickets>(kind: Kind, sealed: string): Tickets[Kind] | undefined {
    try {
      return JSON.parse(this.meshKey.open(`connection ${kind}`, sealed)) as Tickets[Kind];
    } catch (error) {
      if (error instanceof UnsealError) return undefined;
      throw error;
    }
  }
}
