import { type OAuthClientInformationFull, registerClient } from '@modelcontextprotocol/client';
import { causesOf } from '#mcp-client';
import { isSecureUrl, Outbound } from '#service-kit';
import { CliError } from '../failure.js';

/** Makes an OAuth client by dynamic registration (RFC 7591). */
export async function register(
  endpoint: string,
  redirectUri: string,
  scopes: string[],
): Promise<OAuthClientInformationFull> {
  if (!isSecureUrl(endpoint)) {
    throw new CliError(`Cannot register at ${endpoint}. It needs https, except on localhost.`);
  }
  const outbound = new Outbound(process.env);
  const metadata = {
    // The SDK's type asks for these, though it reads only the last.
    ...{ issuer: endpoint, authorization_endpoint: '', token_endpoint: '' },
    response_types_supported: [],
    registration_endpoint: endpoint,
  };
  const clientMetadata = {
    client_name: 'Skillbus',
    redirect_uris: [redirectUri],
    grant_types: ['authorization_code', 'refresh_token'],
    response_types: ['code'],
    scope: scopes.join(' ') || undefined,
  };
  try {
    // eslint-disable-next-line @typescript-eslint/no-deprecated -- many MCP servers offer no other way
    return await registerClient(endpoint, { metadata, clientMetadata, fetchFn: outbound.fetch });
  } catch (error) {
    throw new CliError(`The provider registered no client at ${endpoint} (${causesOf(error)}).`);
  } finally {
    await outbound.close();
  }
}
