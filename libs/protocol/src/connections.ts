import type { EndUser } from './end-user.js';
import type { Caller } from './keys.js';

/** The gateway's pages: a person's own accounts, and the start of a link. */
export const CONNECTIONS_PATH = '/connections';
export const CONNECT_PATH = '/connect';

/** How long a link works, and so how long a person has for the provider's pages. */
export const CONNECT_LINK_MS = 15 * 60_000;

/** Each connection has its own, so that one provider cannot pass off another's answer as its own. */
export function redirectUriOf(publicUrl: string, connection: string): string {
  return `${publicUrl}${CONNECTIONS_PATH}/${connection}/callback`;
}

/** A service at which each end user has an account, and the mesh's OAuth client there. */
export interface Connection {
  name: string;
  authorize_url: string;
  token_url: string;
  revoke_url?: string;
  client_id: string;
  client_auth: 'basic' | 'body';
  scopes: string[];
  /** The resource indicator (RFC 8707), which an MCP server asks for. */
  resource?: string;
  /** The only hosts to which a token may be sent. */
  hosts: string[];
  /** The domains whose skills may use it. If empty: skills that an executor or an admin published. */
  domains: string[];
  verified_only: boolean;
}

export interface ConnectionInfo extends Connection {
  has_client_secret: boolean;
  /** To register with the provider. Absent if the mesh has no public address. */
  redirect_uri?: string;
  /** The skills in traffic that name it. */
  skills: string[];
}

/** A verified user's account is theirs through any caller. A claimed user's is `caller`'s alone. */
export interface AccountOwner extends EndUser {
  user: string;
  caller?: Caller;
}

/** One end user's account at a connection, without its tokens. */
export interface ConnectedAccount extends AccountOwner {
  id: string;
  connection: string;
  /** `revoked`: the provider no longer takes its tokens, so the user must connect it again. */
  state: 'connected' | 'revoked';
  connected_at: string;
}

/** What a browser is shown before it goes to the provider. */
export interface ConnectStart extends Pick<Connection, 'name' | 'hosts' | 'scopes'> {
  owner: AccountOwner;
  /** Whether the gateway is reached over TLS. */
  is_https: boolean;
  /** The provider's page. */
  url: string;
  /** Sealed. Only the browser that opened the link may hold it. */
  attempt: string;
}

/** An end user's token, as an executor gets it with one attempt. */
export interface ConnectionToken {
  token: string;
  /** Where it may be sent. */
  hosts: string[];
  /** The same for every token of one connected account, until it is connected again. */
  grant: string;
  /** For a token that will be replaced before the attempt's deadline: when, and how to ask. */
  renewal?: { at: number; ticket: string };
}
