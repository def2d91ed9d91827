import type { FastifyRequest, FastifyInstance } from 'fastify';
import { OAUTH_PATHS, OAUTH_SCOPE, MCP_PATH } from '#protocol';
import { isSameSite } from '#service-kit';
import type { SignInSetups } from '../sign-in/sign-in-setup.js';

/** The public address, as the client spells it. A client checks that the two agree. */
export function reachedAt({ host }: FastifyRequest, publicUrl: string): string {
  const known = new URL(publicUrl);
  const asked = URL.parse(`${known.protocol}//${host}`);
  return asked && isSameSite(asked, known) ? asked.origin : publicUrl;
}

/** Has each 401 of the MCP door say where to sign in, if people can. */
export function addChallenges(server: FastifyInstance, setups: SignInSetups): void {
  server.addHook('onSend', (request, response, payload, done) => {
    const send = (): void => done(null, payload);
    if (response.statusCode !== 401 || request.routeOptions.url !== MCP_PATH) {
      send();
      return;
    }
    setups.current().then(({ public_url }) => {
      response.header('WWW-Authenticate', challengeFor(request, public_url));
      send();
    }, send);
  });
}

function challengeFor(request: FastifyRequest, publicUrl: string): string {
  const metadata = reachedAt(request, publicUrl) + OAUTH_PATHS.resourceMetadata;
  const error = request.headers.authorization ? 'error="invalid_token", ' : '';
  return `Bearer ${error}resource_metadata="${metadata}", scope="${OAUTH_SCOPE}"`;
}
