import { text } from 'node:stream/consumers';
import type { Skillbus } from '#client';
import { redirectUriOf, type RequestOf } from '#protocol';
import type { AddOptions } from '../commands/connections.js';
import { CliError } from '../failure.js';
import { note, print, printJson } from '../terminal/output.js';
import { withClient } from '../with-client.js';

type Client = Pick<RequestOf<'connections.add'>, 'client_id' | 'client_secret' | 'client_auth'>;

/** @settings Clients and the command line */
interface ConnectionVariables {
  /** The OAuth client's secret, for `skillbus connections add`. */
  SKILLBUS_CLIENT_SECRET?: string;
}

export async function addConnection(name: string, options: AddOptions): Promise<void> {
  const { hosts, scopes, resource, domains, registerUrl } = options;
  const added = await withClient(async (mesh) =>
    mesh.request('connections.add', {
      ...(await (registerUrl ? registered(mesh, name, registerUrl, scopes) : given(options))),
      ...{ name, hosts, scopes, resource, domains },
      authorize_url: options.authorizeUrl,
      token_url: options.tokenUrl,
      revoke_url: options.revokeUrl,
      verified_only: options.verifiedOnly,
    }),
  );
  if (options.json) {
    printJson(added);
    return;
  }
  print(`Stored ${name}, ${added.has_client_secret ? 'with' : 'without'} a client secret.`);
  if (!registerUrl) print(`The provider must allow this redirect URI: ${added.redirect_uri ?? ''}`);
  if (added.must_reconnect) {
    note(
      'Its provider, client, scopes or resource changed, so every user must connect again.',
      'yellow',
    );
  }
}

/** The secret is never an argument, which other users of the machine could see. */
async function given({ clientId, clientSecretStdin, clientAuth }: AddOptions): Promise<Client> {
  if (clientId === undefined) throw new CliError('Give --client-id, or else --register-url.');
  const { SKILLBUS_CLIENT_SECRET: fromEnvironment = '' } = process.env as ConnectionVariables;
  const secret = (clientSecretStdin ? await text(process.stdin) : fromEnvironment).trim();
  if (clientSecretStdin && !secret) throw new CliError('Standard input has no secret.');
  return { client_id: clientId, client_secret: secret || undefined, client_auth: clientAuth };
}

async function registered(
  mesh: Skillbus,
  name: string,
  url: string,
  scopes: string[] = [],
): Promise<Client> {
  const { public_url } = await mesh.request('connections.list', {});
  if (public_url === undefined) {
    throw new CliError('The mesh has no SKILLBUS_PUBLIC_URL, so it cannot be registered. Set one.');
  }
  const { register } = await import('./register.js');
  const client = await register(url, redirectUriOf(public_url, name), scopes);
  const client_auth = client.token_endpoint_auth_method === 'client_secret_post' ? 'body' : 'basic';
  return { client_id: client.client_id, client_secret: client.client_secret, client_auth };
}
