import * as oauth from 'openid-client';
import { expect, test } from 'vitest';
import { ProviderError } from './oauth-client.js';

test('an answer that is no OAuth error is described by its status, without its body', async () => {
  const server = { issuer: 'https://login.test', token_endpoint: 'https://login.test/token' };
  const client = new oauth.Configuration(server, 'skillbus');
  client[oauth.customFetch] = () => Promise.resolve(new Response('secret', { status: 503 }));
  const cause = await oauth.refreshTokenGrant(client, 'token').catch((error: unknown) => error);
  expect(new ProviderError(cause).message).toBe('unexpected HTTP response status code: 503');
});
