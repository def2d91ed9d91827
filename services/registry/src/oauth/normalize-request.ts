import { parseJson } from '#json';
import { MCP_PATH, OAUTH_PATHS, OAUTH_SCOPE, type OAuthRequest } from '#protocol';
import { isSameSite } from '#service-kit';
import { registrationIn } from './client-metadata.js';

/** These are OpenID Connect's, or choose what the mesh offers only one of. */
const IGNORED = ['scope', 'prompt', 'response_mode', 'max_age', 'id_token_hint'];

/**
 * Clients differ in how they spell the mesh's address, and ask for scopes that it does not have.
 * This gives the library each request in one spelling. It refuses nothing.
 */
export function normalizeRequest(request: OAuthRequest, publicUrl: string): OAuthRequest {
  const url = new URL(request.url, publicUrl);
  const { body = '' } = request;
  switch (url.pathname) {
    case OAUTH_PATHS.authorization: {
      const query = normalizeParameters(url.search, publicUrl);
      query.set('scope', OAUTH_SCOPE);
      return { ...request, url: `${url.pathname}?${query.toString()}` };
    }
    case OAUTH_PATHS.token:
      return { ...request, body: normalizeParameters(body, publicUrl).toString() };
    case OAUTH_PATHS.registration: {
      const parsed = parseJson(body);
      return parsed.ok
        ? { ...request, body: JSON.stringify(registrationIn(parsed.value)) }
        : request;
    }
    default:
      return request;
  }
}

function normalizeParameters(text: string, publicUrl: string): URLSearchParams {
  const kept = [...new URLSearchParams(text)].filter(([name]) => !IGNORED.includes(name));
  return new URLSearchParams(
    kept.map(([name, value]): [string, string] => [
      name,
      name === 'resource' && namesMcpDoor(value, publicUrl) ? publicUrl + MCP_PATH : value,
    ]),
  );
}

function namesMcpDoor(resource: string, publicUrl: string): boolean {
  const url = URL.parse(resource);
  if (!url || !isSameSite(url, new URL(publicUrl))) return false;
  return ['', MCP_PATH].includes(url.pathname.replace(/\/$/, ''));
}
