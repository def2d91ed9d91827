import { expect, it } from 'vitest';
import { contractOf, document } from '../testing/documents.js';
import { importOpenApi } from './import-openapi.js';

it('makes one connection of an authorization code flow, with the scopes of all operations', () => {
  const authorizationCode = { authorizationUrl: 'https://id.example.com/auth', tokenUrl: '/token' };
  const paths = {
    '/events': {
      get: { security: [{ user: ['read'] }] },
      post: { security: [{ user: ['read', 'write'] }] },
    },
  };
  const { drafts, connections, settings } = importOpenApi(
    document(paths, {
      servers: [{ url: 'https://api.example.com/v1' }],
      components: { securitySchemes: { user: { type: 'oauth2', flows: { authorizationCode } } } },
    }),
  );
  const headers = { Authorization: 'Bearer ${connection.token}' };
  expect(contractOf(drafts[0]!)).toMatchObject({ connection: 'shop', implementation: { headers } });
  expect(settings.map(({ kind }) => kind)).toEqual(['variable']);
  expect(connections).toEqual([
    {
      name: 'shop',
      authorize_url: authorizationCode.authorizationUrl,
      hosts: ['api.example.com'],
      scopes: ['read', 'write'],
    },
  ]);
});
