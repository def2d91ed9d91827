import type { Files } from '../support/index.js';
import { skill } from '../support/skill.js';

/** Each answer names the route that made it and the request that it was made for. */
export interface Stamp {
  route: string;
  made_for: string;
}

export const READS = ['read_http', 'read_cached', 'read_code'];
export const WRITES = ['write_http', 'write_code'];

const SHARED = {
  input_schema: { id: 'string' },
  output_schema: { route: 'string', made_for: 'string' },
  timeout_ms: 2000,
  retries: 2,
  variables: ['UPSTREAM'],
};

const http = (method: string, route: string) => ({ method, url: `\${UPSTREAM}/${route}/{id}` });

const handler = (method: string, route: string) => `async ({ id }, { variables, requestId }) => {
  const init = { method: '${method}', headers: { 'x-request-id': requestId } };
  return (await fetch(variables.UPSTREAM + '/${route}/' + id, init)).json();
}`;

export const SKILLS: Files = {
  ...skill('read_http', {
    ...SHARED,
    http: http('GET', 'read_http'),
    fallback: [{ cache: '1h' }, { value: { route: 'static', made_for: 'anyone' } }],
  }),
  ...skill('read_cached', { ...SHARED, http: http('GET', 'read_cached'), cache: { ttl: '1s' } }),
  ...skill('read_code', { ...SHARED, fallback: { skill: 'spare' } }, handler('GET', 'read_code')),
  ...skill('spare', { ...SHARED, http: http('GET', 'spare') }),
  ...skill('write_http', { ...SHARED, effect: 'write', http: http('POST', 'write_http') }),
  ...skill('write_code', { ...SHARED, effect: 'write' }, handler('POST', 'write_code')),
};
