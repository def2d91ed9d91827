import { once } from 'node:events';
import { createServer, type Server } from 'node:https';
import type { AddressInfo } from 'node:net';
import { Kvm } from '@nats-io/kv';
import { Agent } from 'undici';
import { afterAll, beforeAll, beforeEach, describe, expect, it } from 'vitest';
import type { AdminRecord, ApprovalRequest, Reply } from '#protocol';
import { freePorts } from '../../libs/processes/src/ports.js';
import { TestProvider } from '../support/identity-provider.js';
import {
  eventually,
  removeFolder,
  runCli,
  spawnCli,
  temporaryFolder,
  TestMesh,
  whenReady,
} from '../support/index.js';
import { connectMcp, type McpCaller } from '../support/mcp-client.js';
import { browse, OAuthClient, REDIRECT_URI, register } from '../support/oauth-client.js';
import { codeOf, recordsOf, repeat, skill } from '../support/skill.js';
import { type Certificate, makeCertificate } from '../support/tls.js';
import { Visitor } from '../support/visitor.js';

const GROUPS = {
  staff: { roles: ['agent'], permissions: ['notes:*'] },
  platform: { roles: ['admin'] },
  finance: { roles: ['approver'] },
};
const MEMBERS = { ada: ['staff'], bo: ['staff'], root: ['platform'], fin: ['finance'] };
const WHO =
  '(_, ctx) => ({ user: ctx.user ?? null, verified: ctx.userVerified, run: ctx.requestId })';

const SKILLS = {
  ...skill('who', { cache: '1m' }, WHO),
  ...skill('who_guarded', { domain: 'guarded' }, WHO),
  ...skill('only_verified', {}, '(call) => ({ allow: call.user_verified === true })'),
  ...skill(
    'save_note',
    {
      effect: 'write',
      permissions: ['notes:write'],
      input_schema: {
        type: 'object',
        properties: { text: { type: 'string' }, pin: { type: 'string', sensitive: true } },
      },
    },
    WHO,
  ),
};

let folder: string;
let certificate: Certificate;
let provider: TestProvider;
let mesh: TestMesh;
let gateway: string;
let client: OAuthClient;
/** Clients' metadata documents, on a listed host and on one that is not. */
let documents: Record<'listed' | 'unlisted', DocumentHost>;

interface DocumentHost {
  server: Server;
  host: string;
  requests: number;
}

async function startDocumentHost(): Promise<DocumentHost> {
  const started = { server: createServer(certificate), host: '', requests: 0 };
  started.server.on('request', ({ url = '' }, response) => {
    started.requests++;
    if (url === '/moved') return void response.writeHead(302, { location: '/client' }).end();
    const document = {
      client_id: `https://${started.host}${url}`,
      client_name: 'Published client',
      redirect_uris: ['http://127.0.0.1/callback'],
      padding: url === '/large' ? 'x'.repeat(100_000) : undefined,
    };
    response.end(JSON.stringify(document));
  });
  await once(started.server.listen(0, '127.0.0.1'), 'listening');
  started.host = `127.0.0.1:${(started.server.address() as AddressInfo).port}`;
  return started;
}

beforeAll(async () => {
  folder = await temporaryFolder();
  certificate = makeCertificate(folder);
  documents = { listed: await startDocumentHost(), unlisted: await startDocumentHost() };
  provider = await TestProvider.start();
  for (const [sub, groups] of Object.entries(MEMBERS)) {
    provider.accounts.set(sub, { email: `${sub}@example.test`, groups });
  }
  const [port] = await freePorts(1);
  gateway = `http://127.0.0.1:${port}`;
  mesh = await TestMesh.start({
    skills: SKILLS,
    gateway: true,
    env: {
      gateway: { SKILLBUS_HTTP_PORT: String(port), SKILLBUS_KEYLESS_PER_MINUTE: '100000' },
      router: { SKILLBUS_PUBLIC_URL: gateway },
      registry: {
        ...provider.serve(gateway, GROUPS),
        SKILLBUS_ALLOWED_HOSTS: documents.listed.host,
        SKILLBUS_UPSTREAM_CA_FILE: certificate.certFile,
      },
    },
  });
  // From here on, each step of a sign-in goes to either replica.
  await Promise.all([mesh.add('registry'), mesh.add('router')]);
  await mesh.admin.request('guards.set', { domain: 'guarded', skill: 'only_verified' });
  client = await OAuthClient.register(gateway);
}, 180_000);

beforeEach(() => void (provider.atKeyboard = 'ada'));

afterAll(async () => {
  provider.stop();
  for (const { server } of Object.values(documents)) server.close();
  await mesh.stop();
  await removeFolder(folder);
});

function callMcp(token: string, name = 'who', headers = {}, at = gateway): Promise<Response> {
  return fetch(`${at}/mcp`, {
    method: 'POST',
    headers: {
      ...(token && { authorization: `Bearer ${token}` }),
      accept: 'application/json, text/event-stream',
      'content-type': 'application/json',
      ...headers,
    },
    body: JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name } }),
  });
}

async function textOf(answer: Promise<Response>): Promise<string> {
  const { result } = (await (await answer).json()) as { result: { content: [{ text: string }] } };
  return result.content[0].text;
}

function hasEnded(token: string): Promise<unknown> {
  return eventually(async () => (await callMcp(token)).status === 401);
}

function recordOf(action: string, text: string): Promise<AdminRecord> {
  return eventually(async () => {
    const { records } = await mesh.admin.request('audit.query', { kinds: ['admin'], limit: 500 });
    return (records as AdminRecord[]).find(
      (record) => record.action === action && JSON.stringify(record.details).includes(text),
    );
  });
}

function signInIdOf(token: string): string {
  return token.split('_')[1]!;
}

/** Moves the end of a sign-in's code and tokens into the past. */
async function expire(token: string): Promise<void> {
  const bucket = await new Kvm(mesh.inside).open('skillbus_sign_ins');
  const stored = (await bucket.get(signInIdOf(token)))!.json<{ tokens: { payload: object }[] }>();
  for (const { payload } of stored.tokens) Object.assign(payload, { exp: 1 });
  await bucket.put(signInIdOf(token), JSON.stringify(stored));
}

describe('an MCP client', () => {
  it('is told where to sign in, under the name by which it came', async () => {
    const local = gateway.replace('127.0.0.1', 'localhost');
    const refused = await callMcp('', 'who', {}, local);
    const metadata = `${local}/.well-known/oauth-protected-resource`;
    expect(refused.status).toBe(401);
    expect(refused.headers.get('www-authenticate')).toContain(`resource_metadata="${metadata}"`);
    expect(await (await fetch(metadata)).json()).toMatchObject({
      resource: `${local}/mcp`,
      authorization_servers: [gateway],
    });
    const server = await fetch(`${gateway}/.well-known/oauth-authorization-server`);
    expect(await server.json()).toMatchObject({
      issuer: gateway,
      code_challenge_methods_supported: ['S256'],
      client_id_metadata_document_supported: true,
      authorization_response_iss_parameter_supported: true,
    });
  });

  it('calls as the verified person, and adds nothing to the catalog', async () => {
    const catalog = await new Kvm(mesh.inside).open('skillbus_catalog');
    const before = (await catalog.status()).values;
    const { access_token, expires_in } = await client.signIn();
    expect(expires_in).toBe(900);
    const answer = JSON.parse(await textOf(callMcp(access_token, 'who_guarded'))) as {
      run: string;
    };
    expect(answer).toMatchObject({ user: 'ada@example.test', verified: true });
    expect(await mesh.admin.receipt(answer.run)).toMatchObject({
      caller: { name: 'ada@example.test' },
      user_verified: true,
    });
    expect((await catalog.status()).values).toBe(before);
    expect(await textOf(callMcp(access_token, 'who', { 'On-Behalf-Of': 'bo' }))).toMatch(
      /^FORBIDDEN/,
    );
  });

  it("has only an agent's role, and its token works only at the MCP door", async () => {
    provider.atKeyboard = 'root';
    const { access_token } = await client.signIn();
    expect(await textOf(callMcp(access_token, 'who'))).toContain('root@example.test');
    expect(await (await callMcp(access_token, 'save_note')).text()).toMatch(
      /FORBIDDEN|SKILL_NOT_FOUND/,
    );

    const Authorization = `Bearer ${access_token}`;
    const overHttp = await fetch(`${gateway}/v1/list`, {
      method: 'POST',
      headers: { Authorization },
    });
    expect(overHttp.status).toBe(401);
    expect(await overHttp.text()).toContain('works only at /mcp');
    expect(codeOf(await mesh.request('skills.invoke.who', '{}', { Authorization }))).toBe(
      'UNAUTHENTICATED',
    );
    expect(codeOf(await new Visitor(gateway).signIn(access_token))).toBe('UNAUTHENTICATED');
    await expect(
      mesh.connectAs({ token: access_token, ignoreAuthErrorAbort: false }),
    ).rejects.toThrow(/Authorization/);
    const exchange = mesh.request(
      'mesh.router.mcp_key.gateway',
      JSON.stringify({ token: access_token }),
    );
    await expect(exchange).rejects.toThrow(/Permissions Violation/);
  });

  it('may send one refresh several times at once, and gets one answer', async () => {
    const { refresh_token } = await client.signIn();
    const [first, ...copies] = await repeat(5, 5, () => client.refresh(refresh_token));
    for (const copy of copies) expect(copy).toEqual(first);
    expect((await callMcp(first!.access_token)).status).toBe(200);
  });

  it('may send a large request', async () => {
    const { access_token: key } = await client.signIn();
    const mcp = await connectMcp({ era: 'new', over: 'http', key, url: () => gateway });
    expect((await mcp.call('who', { text: 'x'.repeat(100_000) })).error).toBeUndefined();
    await mcp.close();
  });

  it.each([
    ['no resource', { resource: '' }],
    ['scopes that the mesh does not have', { scope: 'openid offline_access', prompt: 'consent' }],
  ])('may ask with %s', async (_, changes) => {
    const { access_token } = await client.redeem(await client.code(changes));
    expect((await callMcp(access_token)).status).toBe(200);
  });

  it('may have a secret, which it must then send', async () => {
    const metadata = {
      redirect_uris: [REDIRECT_URI, 'editor://app/oauth'],
      token_endpoint_auth_method: 'client_secret_post',
    };
    const { client_id, client_secret } = (await (
      await register(gateway, metadata)
    ).json()) as Record<'client_id' | 'client_secret', string>;
    const confidential = new OAuthClient(gateway, client_id);
    const code = await confidential.code();
    expect(await confidential.redeem(code, { client_secret: 'wrong' })).toMatchObject({
      error: 'invalid_client',
    });
    expect(await confidential.redeem(code, { client_secret })).toHaveProperty('access_token');
  });

  it.each([
    [{ redirect_uris: ['http://client.example.test/callback'] }, 'loopback'],
    [{ redirect_uris: ['javascript:alert(1)'] }, 'scheme'],
    [{ redirect_uris: [REDIRECT_URI], client_name: 'x'.repeat(2000) }, '1024 bytes'],
    [{ redirect_uris: [REDIRECT_URI], client_name: 'x'.repeat(10_000) }, 'at most'],
  ])('cannot register what is unsafe or too large (%#)', async (metadata, cause) => {
    const answer = await register(gateway, metadata);
    expect(answer.ok).toBe(false);
    expect(await answer.text()).toContain(cause);
  });
});

describe('the consent page', () => {
  it('says which client asks for what, and a denial goes back to the client', async () => {
    const visitor = new Visitor(gateway);
    const named = await OAuthClient.register(gateway, '<b>Notes</b>');
    const { url, text } = await browse(visitor, named.authorizationUrl({ state: 's1' }));
    for (const fact of ['&#60;b&#62;Notes', 'ada@example.test', 'notes:*', 'http://127.0.0.1:1']) {
      expect(text).toContain(fact);
    }
    const back = await browse(visitor, url, { decision: 'deny' });
    expect(Object.fromEntries(back.url.searchParams)).toMatchObject({
      error: 'access_denied',
      state: 's1',
      iss: gateway,
    });
  });

  it('works only in the browser that began the request', async () => {
    const { url } = await browse(new Visitor(gateway), client.authorizationUrl());
    const other = new Visitor(gateway);
    await client.code({}, other);
    expect(await browse(other, url, { decision: 'allow' })).toMatchObject({ status: 403 });
  });

  it('refuses a person whose groups may call nothing', async () => {
    provider.atKeyboard = 'fin';
    const visitor = new Visitor(gateway);
    const page = await browse(visitor, client.authorizationUrl());
    expect(page).toMatchObject({
      status: 403,
      text: expect.stringContaining('none of your groups'),
    });
    expect(await browse(visitor, page.url, { decision: 'allow' })).toMatchObject({ status: 403 });
    await recordOf('sign_ins.refuse', 'fin@example.test');
  });

  it('takes no mere name on a mesh that has a provider', async () => {
    const page = await browse(new Visitor(gateway), '/auth/person', { name: 'ada@example.test' });
    expect(page.status).toBe(403);
  });
});

describe('a refusal, with its record', () => {
  it('of a redirect that was not registered is shown, and not sent there', async () => {
    const asked = client.authorizationUrl({ redirect_uri: 'http://127.0.0.1:1/elsewhere' });
    const answer = await new Visitor(gateway).fetch(asked);
    expect([answer.status, answer.headers.get('location')]).toEqual([400, null]);
    expect(await answer.text()).toContain('redirect_uri did not match');
    await recordOf('sign_ins.refuse', 'invalid_redirect_uri');
  });

  it.each([
    ['another audience', { resource: 'https://other.example.test/mcp' }, 'only for'],
    ['no PKCE', { code_challenge: '', code_challenge_method: '' }, 'PKCE'],
    ['plain PKCE', { code_challenge_method: 'plain' }, 'code_challenge_method'],
  ])('of a request with %s goes back to the client', async (_, changes, cause) => {
    const { url } = await browse(new Visitor(gateway), client.authorizationUrl(changes));
    expect(url.searchParams.get('error_description')).toContain(cause);
    await recordOf('sign_ins.refuse', cause);
  });

  it('of a code with the wrong verifier, or from another client', async () => {
    const code = await client.code();
    const other = await OAuthClient.register(gateway, 'Another');
    expect(await client.redeem(code, { code_verifier: 'x'.repeat(43) })).toMatchObject({
      error: 'invalid_grant',
    });
    expect(await client.redeem(code, { client_id: other.id })).toMatchObject({
      error: 'invalid_grant',
    });
    await recordOf('sign_ins.refuse', 'client mismatch');
  });

  it('of an expired code', async () => {
    const code = await client.code();
    await expire(code);
    expect((await client.redeem(code)).error_description).toContain('code is expired');
    await recordOf('sign_ins.refuse', 'code is expired');
  });

  it('of a replayed code ends what the code gave', async () => {
    const code = await client.code();
    const { access_token } = await client.redeem(code);
    expect((await client.redeem(code)).error_description).toContain('already consumed');
    await hasEnded(access_token);
    expect((await recordOf('sign_ins.revoke', signInIdOf(code))).details.reason).toContain('twice');
  });

  it('of a refresh token from several rotations ago ends the sign-in', async () => {
    const first = await client.signIn();
    let tokens = first;
    for (let count = 0; count < 3; count++) tokens = await client.refresh(tokens.refresh_token);
    expect((await callMcp(tokens.access_token)).status).toBe(200);

    const forged = first.refresh_token.replace(/.$/, (last) => (last === '0' ? '1' : '0'));
    expect((await client.refresh(forged)).error_description).toContain('not found');
    expect((await client.refresh(first.refresh_token)).error_description).toContain('already used');
    await hasEnded(tokens.access_token);
    expect(await client.refresh(tokens.refresh_token)).toMatchObject({ error: 'invalid_grant' });
    await recordOf('sign_ins.refuse', 'refresh token already used');
  });

  it('of all but one of the different refreshes that race with one token', async () => {
    const { refresh_token } = await client.signIn();
    const answers = await repeat(8, 8, (n) => client.refresh(refresh_token, { copy: String(n) }));
    expect(answers.filter(({ error }) => error === 'invalid_grant').length).toBeGreaterThan(6);
  });

  it('of an expired access token, or one that is not for this door', async () => {
    const { access_token, refresh_token } = await client.signIn();
    await expire(access_token);
    for (const token of [access_token, refresh_token, await provider.tokenFor('ada')]) {
      const answer = await callMcp(token);
      expect(answer.status).toBe(401);
      expect(answer.headers.get('www-authenticate')).toContain('error="invalid_token"');
    }
    await recordOf('sign_ins.refuse', 'invalid_token');
  });
});

describe("a client's metadata document", () => {
  it('stands in for its registration, and its host is shown', async () => {
    const { host } = documents.listed;
    const published = new OAuthClient(gateway, `https://${host}/client`);
    const { text } = await browse(new Visitor(gateway), published.authorizationUrl());
    expect(text).toContain(`Published client, as published by ${host}`);
    expect((await callMcp((await published.signIn()).access_token)).status).toBe(200);
  });

  it.each([
    ['unlisted', '/client'],
    ['listed', '/moved'],
    ['listed', '/large'],
  ] as const)('is refused at the %s host under %s', async (where, path) => {
    const refused = new OAuthClient(gateway, `https://${documents[where].host}${path}`);
    const page = await browse(new Visitor(gateway), refused.authorizationUrl());
    expect(page).toMatchObject({ status: 400, text: expect.stringContaining('invalid_client') });
    expect(documents.unlisted.requests).toBe(0);
    await recordOf('sign_ins.refuse', 'SKILLBUS_ALLOWED_HOSTS');
  });
});

describe('a sign-in ends', () => {
  it('when its client revokes a token', async () => {
    const { access_token, refresh_token } = await client.signIn();
    expect((await callMcp(access_token)).status).toBe(200);
    expect((await client.post('/oauth/revoke', { token: refresh_token })).status).toBe(200);
    await hasEnded(access_token);
  });

  it('when an admin revokes it, and no other key may', async () => {
    const [one, another] = [await client.signIn(), await client.signIn()];
    const sign_in = signInIdOf(one.access_token);
    expect(await mesh.agent.request('sign_ins.list', {})).toEqual({ sign_ins: [] });
    expect(codeOf(await mesh.agent.send('sign_ins.revoke', { sign_in }))).toBe('NOT_FOUND');

    const env = { SKILLBUS_URL: gateway, SKILLBUS_KEY: mesh.adminKey };
    const listed = await runCli(['sign-ins', 'list', '--user', 'ada@example.test'], { env });
    expect(listed.stdout).toMatch(new RegExp(`${sign_in} +ada@example.test +Test client`));
    expect((await runCli(['sign-ins', 'revoke', sign_in], { env })).code).toBe(0);
    await hasEnded(one.access_token);
    expect((await callMcp(another.access_token)).status).toBe(200);
  });

  it("with its person's keys", async () => {
    provider.atKeyboard = 'bo';
    const { access_token } = await client.signIn();
    await mesh.admin.request('keys.revoke', { key: 'bo@example.test' });
    await hasEnded(access_token);
  });
});

describe('a client that cannot ask its user', () => {
  const input = { text: `${'long '.repeat(100)}ending`, pin: 'pin-4711' };
  let mcp: McpCaller;

  beforeAll(async () => {
    provider.atKeyboard = 'ada';
    const { access_token } = await client.signIn();
    mcp = await connectMcp({ era: 'old', over: 'http', key: access_token, url: () => gateway });
  });
  afterAll(() => mcp.close());

  async function linkFor(sent: Record<string, unknown>): Promise<string> {
    const { text, error } = await mcp.call('save_note', sent);
    expect(error?.code).toBe('APPROVAL_REQUIRED');
    expect(text).toContain(error!.approval!.confirm_url);
    expect(text).not.toContain(input.pin);
    return error!.approval!.confirm_url!;
  }

  it('gets a link, where only that person sees the whole call and confirms it', async () => {
    const link = await linkFor(input);
    for (const method of ['GET', 'POST']) {
      const body = method === 'POST' ? 'decision=confirm' : undefined;
      const answer = await fetch(link, { method, body, redirect: 'manual' });
      expect(answer.headers.get('location')).toMatch(/^\/auth\/person/);
    }

    provider.atKeyboard = 'bo';
    const other = new Visitor(gateway);
    expect(await browse(other, link)).toMatchObject({
      status: 403,
      text: expect.not.stringContaining('ending'),
    });
    expect(await browse(other, link, { decision: 'confirm' })).toMatchObject({ status: 403 });
    expect((await recordOf('approvals.refuse', 'another person')).caller?.name).toBe(
      'bo@example.test',
    );

    provider.atKeyboard = 'ada';
    const own = new Visitor(gateway);
    expect((await browse(own, link)).text).toMatch(/long ending.*pin-4711/s);
    const fromElsewhere = {
      method: 'POST',
      body: 'decision=confirm',
      headers: { origin: 'https://other.example.test' },
    };
    expect((await own.fetch(link, fromElsewhere)).status).toBe(403);
    expect(await linkFor(input)).toBe(link);
    const approvals = await new Kvm(mesh.inside).open('skillbus_approvals');
    expect((await approvals.get(link.split('/').at(-1)!))!.string()).not.toContain(input.pin);

    expect((await browse(own, link, { decision: 'confirm' })).text).toContain('Confirmed');
    await linkFor({ ...input, text: 'another' });
    expect((await mcp.call('save_note', input)).error).toBeUndefined();
  });

  it('runs nothing that the person declines', async () => {
    const link = await linkFor({ text: 'unwanted' });
    const visitor = new Visitor(gateway);
    await browse(visitor, link);
    expect((await browse(visitor, link, { decision: 'decline' })).text).toContain('Declined');
    expect(await linkFor({ text: 'unwanted' })).not.toBe(link);
  });
});

describe('a User-Token', () => {
  const VERIFIED = { user: 'ada@example.test', verified: true };
  let userToken: string;

  beforeAll(async () => void (userToken = await provider.tokenFor('ada')));

  it('verifies the user at every door, and is in no record or log', async () => {
    const overHttp = await mesh.clientFor(mesh.agentKey, { url: gateway });
    for (const each of [mesh.agent, overHttp]) {
      expect(await each.invoke('who_guarded', {}, { userToken })).toMatchObject({
        output: VERIFIED,
      });
    }
    const overMcp = await textOf(
      callMcp(mesh.agentKey, 'who_guarded', { 'User-Token': userToken }),
    );
    expect(JSON.parse(overMcp)).toMatchObject(VERIFIED);
    const env = {
      SKILLBUS_URL: gateway,
      SKILLBUS_KEY: mesh.agentKey,
      SKILLBUS_USER_TOKEN: userToken,
    };
    const { stdout } = await runCli(['invoke', 'who_guarded', '--json'], { env });
    const reply = JSON.parse(stdout) as Reply;
    expect(reply).toMatchObject({ output: VERIFIED });

    await mesh.admin.receipt(reply.meta.request_id);
    const kept = [await recordsOf(mesh, { limit: 500 }), mesh.services.map(({ logs }) => logs)];
    expect(JSON.stringify(kept)).not.toContain(userToken.split('.')[2]);
  });

  it.each([
    ['another audience', { aud: 'other' }],
    ['has expired', { exp: Math.floor(Date.now() / 1000) - 1 }],
    ['no exp claim', { exp: undefined }],
    ['another issuer', { iss: 'https://other.example.test' }],
  ])('is refused and recorded: %s', async (cause, claims) => {
    const reply = await mesh.agent.invoke(
      'who',
      {},
      { userToken: await provider.tokenFor('ada', claims) },
    );
    expect(reply).toMatchObject({
      error: { code: 'UNAUTHENTICATED', message: expect.stringContaining(cause) },
    });
    expect(await mesh.admin.receipt(reply.meta.request_id)).toMatchObject({
      outcome: 'UNAUTHENTICATED',
    });
  });

  it('is refused unless the provider signed it', async () => {
    const [header, claims, signature] = userToken.split('.');
    const [, others] = (await provider.tokenFor('bo')).split('.');
    const unsigned = Buffer.from('{"alg":"none"}').toString('base64url');
    for (const forged of [`${header}.${others}.${signature}`, `${unsigned}.${claims}.`, 'opaque']) {
      expect(codeOf(await mesh.agent.invoke('who', {}, { userToken: forged }))).toBe(
        'UNAUTHENTICATED',
      );
    }
    expect(codeOf(await mesh.agent.invoke('who', {}, { userToken, user: 'bo' }))).toBe(
      'BAD_REQUEST',
    );
  });

  it("keeps what is that user's from the same key when it only claims them", async () => {
    const host = await mesh.clientFor({ permissions: ['*'] });
    const claimed = { user: VERIFIED.user };
    const read = await host.invoke('who', {}, { userToken });
    expect(await host.invoke('who', {}, claimed)).toMatchObject({ output: { verified: false } });
    expect(codeOf(await host.invoke('who_guarded', {}, claimed))).toBe('FORBIDDEN');
    const { request_id } = read.meta;
    expect(await host.receipt(request_id, { userToken })).toMatchObject({ user_verified: true });
    for (const origin of [claimed, {}]) {
      expect(codeOf(await host.send('receipt', { request_id }, origin))).toBe('NOT_FOUND');
    }

    const asked = await host.invoke('save_note', {}, { userToken });
    const { id } = (asked as { error: { approval: ApprovalRequest } }).error.approval;
    expect(codeOf(await host.send('approvals.grant', { id }, claimed))).toBe('NOT_FOUND');
    await host.send('approvals.grant', { id }, { userToken });
    expect(codeOf(await host.invoke('save_note', {}, { ...claimed, approvalId: id }))).toBe(
      'FORBIDDEN',
    );

    const write = { idempotencyKey: 'note-1', confirm: () => true };
    expect(await host.invoke('save_note', {}, { ...write, userToken })).toMatchObject({
      output: VERIFIED,
    });
    expect(await host.invoke('save_note', {}, { ...write, ...claimed })).toMatchObject({
      output: { verified: false },
    });
  });

  it('can be required of a key, of its successor and of its sessions', async () => {
    const made = await mesh.admin.request('keys.create', {
      name: 'strict',
      requires_user_token: true,
    });
    const rotated = await mesh.admin.request('keys.rotate', { key: made.id });
    const session = await (await mesh.clientFor(rotated.key)).request('sessions.open', {});
    for (const { key } of [made, rotated, session]) {
      const strict = await mesh.clientFor(key, { url: gateway });
      for (const options of [{}, { user: 'ada' }]) {
        expect(await strict.invoke('who', {}, options)).toMatchObject({
          error: { reason: { kind: 'user_token_required' } },
        });
      }
      expect(codeOf(await strict.invoke('who', {}, { userToken }))).toBe('ok');
    }
  });
});

describe('a gateway with a certificate, behind a proxy', () => {
  let url: string;
  let dispatcher: Agent;

  beforeAll(async () => {
    const added = mesh.spawn('gateway', {
      SKILLBUS_HTTP_PORT: '0',
      SKILLBUS_TLS_CERT_FILE: certificate.certFile,
      SKILLBUS_TLS_KEY_FILE: certificate.keyFile,
      SKILLBUS_KEYLESS_PER_MINUTE: '3',
      SKILLBUS_TRUSTED_PROXIES: '127.0.0.1',
    });
    url = await eventually(() => /"url":"(https:[^"]+)"/.exec(added.logs)?.[1], {
      timeoutMs: 55_000,
    });
    dispatcher = new Agent({ connect: { ca: certificate.cert } });
  });
  afterAll(() => dispatcher.close());

  async function statusOf(path: string, from: string, key?: string): Promise<number> {
    const headers = { 'x-forwarded-for': from, ...(key && { authorization: `Bearer ${key}` }) };
    return (await new Visitor(url, dispatcher).fetch(path, { method: 'POST', headers })).status;
  }

  it('limits each client that has no valid key, and never one that has', async () => {
    const wrong = `sb_unknown_${'0'.repeat(32)}`;
    const flood = await repeat(5, 1, (n) =>
      statusOf('/v1/list', `198.51.100.${n}, 192.0.2.1`, wrong),
    );
    expect(flood).toEqual([401, 401, 401, 429, 429]);
    for (const path of ['/mcp', '/oauth/register', '/v1/oidc/start']) {
      expect(await statusOf(path, '192.0.2.1', wrong)).toBe(429);
    }
    expect(await statusOf('/v1/list', '192.0.2.1', mesh.agentKey)).toBe(200);
    expect(await statusOf('/v1/list', '192.0.2.2')).toBe(401);
  });

  it("does not start with another certificate's key", async () => {
    const wrong = mesh.spawn('gateway', {
      SKILLBUS_TLS_CERT_FILE: certificate.certFile,
      SKILLBUS_TLS_KEY_FILE: makeCertificate(folder, 'other').keyFile,
    });
    expect((await wrong.exited).code).not.toBe(0);
    expect(wrong.logs).toContain('must be a PEM certificate and its');
  });
});

it('under skillbus dev, anyone at that machine signs in by name, and nobody through a tunnel', async () => {
  const cwd = await temporaryFolder(
    Object.fromEntries(
      Object.entries(skill('who', {}, WHO)).map(([path, text]) => [`skills/${path}`, text]),
    ),
  );
  const dev = spawnCli(['dev', 'skills', '--json', '--port', '0', '--nats-port', '0'], { cwd });
  try {
    const { http_url } = await whenReady(dev);
    const [local, visitor] = [await OAuthClient.register(http_url), new Visitor(http_url)];
    const tunnelled = {
      method: 'POST',
      body: 'name=ada',
      headers: { 'x-forwarded-for': '192.0.2.1' },
    };
    expect((await visitor.fetch('/auth/person', tunnelled)).status).toBe(403);

    await visitor.fetch('/auth/person', { method: 'POST', body: 'name=ada' });
    const { access_token } = await local.redeem(await local.code({}, visitor));
    const answer = await textOf(callMcp(access_token, 'who', {}, http_url));
    expect(JSON.parse(answer)).toMatchObject({ user: 'ada', verified: true });
    expect((await callMcp(access_token)).status).toBe(401);
  } finally {
    await dev.stop('SIGTERM');
    await removeFolder(cwd);
  }
}, 120_000);
