import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import {
  type AuthorizationServerMetadata,
  checkResourceAllowed,
  discoverOAuthServerInfo,
  exchangeAuthorization,
  startAuthorization,
} from '@modelcontextprotocol/client';
import type { NeededConnection } from '#authoring/importers';
import { causesOf } from '#mcp-client';
import { isSecureUrl, type Outbound, within } from '#service-kit';
import { register } from '../connections/register.js';
import { CliError } from '../failure.js';
import { note } from '../terminal/output.js';

const SIGN_IN_MS = 5 * 60_000;
const USE_A_TOKEN =
  'Get a token for it yourself, and import with --connection NAME --header "Authorization: Bearer <token>".';

/** An MCP server's own OAuth, as its protected resource metadata (RFC 9728) describes it. */
export interface ServerOAuth {
  metadata: AuthorizationServerMetadata;
  connection: NeededConnection;
}

/** Undefined for a server that publishes none. */
export async function discoverOAuth(
  name: string,
  url: string,
  { fetch: fetchFn }: Outbound,
): Promise<ServerOAuth | undefined> {
  const found = await discoverOAuthServerInfo(url, { fetchFn }).catch(() => undefined);
  const { authorizationServerMetadata: metadata, resourceMetadata } = found ?? {};
  if (!metadata || !resourceMetadata) return undefined;
  const { resource, scopes_supported: scopes = [] } = resourceMetadata;
  // Otherwise this server could collect tokens that are meant for another.
  if (!checkResourceAllowed({ requestedResource: url, configuredResource: resource })) {
    throw new CliError(`The server asks for tokens for ${resource}, which is not its own address.`);
  }
  const connection = {
    name,
    authorize_url: metadata.authorization_endpoint,
    token_url: metadata.token_endpoint,
    revoke_url: (metadata as { revocation_endpoint?: string }).revocation_endpoint,
    register_url: metadata.registration_endpoint,
    hosts: [new URL(url).host],
    resource,
    scopes,
  };
  return { metadata, connection };
}

/** Has the person at the terminal sign in, for a token that lists the tools and is not kept. */
export async function signInOnce(
  { metadata, connection }: ServerOAuth,
  { fetch: fetchFn }: Outbound,
): Promise<string> {
  const { register_url, authorize_url, token_url, resource, scopes } = connection;
  if (!register_url)
    throw new CliError(`The server lets no client register itself. ${USE_A_TOKEN}`);
  if (![authorize_url, token_url].every((url = '') => isSecureUrl(url))) {
    throw new CliError("The server's OAuth does not use https, so it cannot be a connection.");
  }
  const listener = createServer().listen(0, '127.0.0.1');
  try {
    await once(listener, 'listening');
    const redirectUri = `http://127.0.0.1:${(listener.address() as AddressInfo).port}/`;
    const clientInformation = await register(register_url, redirectUri, scopes);
    const common = { metadata, clientInformation, resource };
    const state = randomUUID();
    const request = { ...common, redirectUrl: redirectUri, scope: scopes.join(' '), state };
    const { authorizationUrl, codeVerifier } = await startAuthorization(metadata.issuer, request);
    note(
      `The server lists its tools only to someone who has signed in. Open:\n${authorizationUrl.href}`,
    );

    const answer = await within(SIGN_IN_MS, answerAt(listener, state));
    const authorizationCode = answer?.get('code');
    if (!authorizationCode) throw new CliError(`Nobody signed in. Try again. ${USE_A_TOKEN}`);
    const iss = answer?.get('iss') ?? undefined;
    const exchange = { ...common, authorizationCode, iss, codeVerifier, redirectUri, fetchFn };
    return (await exchangeAuthorization(metadata.issuer, exchange)).access_token;
  } catch (error) {
    if (error instanceof CliError) throw error;
    throw new CliError(`Signing in failed (${causesOf(error)}). ${USE_A_TOKEN}`);
  } finally {
    listener.close();
  }
}

function answerAt(listener: Server, state: string): Promise<URLSearchParams> {
  return new Promise((resolve) => {
    listener.on('request', ({ url = '' }, response) => {
      const query = new URLSearchParams(url.slice(url.indexOf('?')));
      response.setHeader('Connection', 'close');
      if (query.get('state') !== state) return void response.writeHead(404).end();
      response.end('You can close this page, and go back to the terminal.\n');
      resolve(query);
    });
  });
}
