import { isDeepStrictEqual } from 'node:util';
import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { afterAll, afterEach, beforeAll, describe, expect, test, vi } from 'vitest';
import type { InvokeOptions, Skillbus } from '#client';
import { type AdminRecord, type Reply, type RequestOf, unwrap } from '#protocol';
import { Toolbox } from '#tools';
import { freePorts } from '../../libs/processes/src/ports.js';
import { inspect, useConsole } from '../console/browser.js';
import { TestProvider } from '../support/identity-provider.js';
import {
  eventually,
  runCli,
  sourcesOf,
  spawnCli,
  startUpstream,
  TestMesh,
  writeFiles,
} from '../support/index.js';
import { CLIENT_INFO, connectMcp, newTransportFor } from '../support/mcp-client.js';
import { browse } from '../support/oauth-client.js';
import { OAuthUpstream } from '../support/oauth-upstream.js';
import { codeOf, recordsOf, repeat, skill, tally } from '../support/skill.js';
import { Visitor } from '../support/visitor.js';
import { accountServer, BEARER, skillsAt } from './connections-skills.js';

vi.setConfig({ testTimeout: 90_000, hookTimeout: 180_000 });

const KINDS = ['by_http', 'by_js', 'by_python', 'by_mcp'];

let mesh: TestMesh;
let gateway: string;
let provider: TestProvider;
let upstream: OAuthUpstream;
let calendar: RequestOf<'connections.add'>;
let users = 0;

const newUser = () => `user-${++users}`;
const errorOf = (reply: Reply<unknown>) => (reply.ok ? undefined : reply.error)!;
const refreshesOf = (account: string) => upstream.refreshes.filter((each) => each === account);
const call = (name: string, user: string, input = {}) => mesh.agent.invoke(name, input, { user });

function cli(args: string[], { env = {}, stdin = '' } = {}) {
  return runCli(args, {
    stdin,
    env: { SKILLBUS_URL: gateway, SKILLBUS_KEY: mesh.adminKey, ...env },
  });
}

/** The account that a skill's upstream saw, or else the error's code. */
function accountIn(reply: Reply<unknown>): string {
  if (!reply.ok) return reply.error.code;
  const { account, content } = reply.output as { account?: string; content: { text: string }[] };
  return account ?? content[0]!.text;
}

async function linkFor(options: InvokeOptions, client = mesh.agent): Promise<string> {
  return errorOf(await client.invoke('by_http', {}, options)).connect_url!;
}

/** Opens a link, and gives the address at the provider to which its page leads. */
async function open(visitor: Visitor, link: string): Promise<string> {
  const { text } = await browse(visitor, link);
  return /href="([^"]+)"/.exec(text)![1]!.replaceAll('&#38;', '&');
}

/** Signs in at the provider, and stops before the answer is taken back to the mesh. */
async function authorize(visitor: Visitor, start: string, account?: string): Promise<string> {
  upstream.atKeyboard = account;
  let url = start;
  while (url.startsWith(upstream.url)) {
    url = new URL((await visitor.fetch(url)).headers.get('location')!, url).href;
  }
  return url;
}

async function finish(link: string, account: string, visitor = new Visitor(gateway)) {
  const page = await browse(visitor, await authorize(visitor, await open(visitor, link), account));
  expect(page.text).toContain('account is connected');
}

/** A new claimed user, whose account at the upstream has the same name. */
async function connectedUser(tokenSeconds = 3600): Promise<string> {
  const user = newUser();
  upstream.tokenSeconds = tokenSeconds;
  await finish(await linkFor({ user }), user);
  upstream.tokenSeconds = 3600;
  return user;
}

async function userWithExpiredToken(): Promise<string> {
  const user = await connectedUser(1);
  const [token] = upstream.tokens.slice(-2);
  const expiredAt = Date.now() + 1000;
  await eventually(async () => Date.now() > expiredAt && !(await upstream.accountOf(token!)));
  return user;
}

function recorded(action: string, details: object): Promise<AdminRecord> {
  return eventually(async () => {
    const { records } = await mesh.admin.request('audit.query', { kinds: ['admin'], limit: 1000 });
    return (records as AdminRecord[]).find(
      (record) =>
        record.action === action &&
        Object.entries(details).every(([name, value]) =>
          isDeepStrictEqual(record.details[name], value),
        ),
    );
  });
}

const app = useConsole(async () => {
  [provider, upstream] = await Promise.all([TestProvider.start(), OAuthUpstream.start()]);
  upstream.handleMcp = accountServer();
  const [port] = await freePorts(1);
  gateway = `http://127.0.0.1:${port}`;
  calendar = upstream.serve(gateway, 'calendar', 'strict');
  return {
    skills: skillsAt(upstream.url),
    routers: 2,
    env: {
      gateway: { SKILLBUS_HTTP_PORT: String(port), SKILLBUS_KEYLESS_PER_MINUTE: '100000' },
      router: { SKILLBUS_PUBLIC_URL: gateway, SKILLBUS_CONNECTION_TIMEOUT_MS: '5000' },
      registry: provider.serve(gateway, { staff: { roles: ['agent'] } }),
    },
  };
});

beforeAll(async () => {
  ({ mesh } = app);
  const { authorize_url, token_url, revoke_url = '', client_id, client_secret, hosts } = calendar;
  const added = await cli(
    [
      ...[
        'connections',
        'add',
        'calendar',
        '--authorize-url',
        authorize_url,
        '--token-url',
        token_url,
      ],
      ...['--revoke-url', revoke_url, '--client-id', client_id, '--client-secret-stdin'],
      ...['--hosts', hosts.join(), '--scopes', 'calendar'],
    ],
    { stdin: `${client_secret!}\n` },
  );
  expect(added.stdout).toContain(`${gateway}/connections/calendar/callback`);
});

afterEach(() => {
  upstream.beforeToken = undefined;
  upstream.tokenSeconds = 3600;
});

afterAll(() => {
  provider.stop();
  upstream.stop();
});

test('a person connects in a browser, and an admin sees and ends that in the console', async () => {
  const user = (upstream.atKeyboard = newUser());
  const page = await app.open('/', { key: null });
  await page.goto(await linkFor({ user }));
  await inspect(page, 'connect');
  await page.getByRole('link', { name: 'Continue to' }).click();
  await page.getByRole('heading', { name: 'Your calendar account is connected' }).waitFor();
  expect(accountIn(await call('by_http', user))).toBe(user);

  const admin = await app.open('/connections');
  await admin.getByRole('row', { name: `${user} Claimed by agent Connected` }).waitFor();
  await inspect(admin, 'connections');
  await admin.getByRole('button', { name: `Disconnect ${user} from calendar` }).click();
  await admin.getByRole('dialog').getByRole('button', { name: 'Disconnect' }).click();
  await admin.getByText('Nobody has connected an account.').waitFor();
  expect(codeOf(await call('by_http', user))).toBe('CONNECTION_REQUIRED');
});

describe('a user with no account', () => {
  test('is asked to connect before they are asked to confirm, and no key is used up', async () => {
    const attended = await mesh.clientFor({ permissions: ['*'] });
    const options = { user: newUser(), idempotencyKey: 'event-1' };
    const refused = errorOf(await attended.invoke('add_event', { day: 1 }, options));
    expect(refused).toMatchObject({ code: 'CONNECTION_REQUIRED', retryable: false });
    expect(refused.approval).toBeUndefined();

    await finish(refused.connect_url!, 'ada');
    const { approval } = errorOf(await attended.invoke('add_event', { day: 2 }, options));
    await attended.send('approvals.grant', { id: approval!.id }, options);
    const confirmed = { ...options, approvalId: approval!.id };

    // The approval and the key also outlast a revocation that only the upstream knows of.
    await upstream.revoke('ada');
    const revoked = errorOf(await attended.invoke('add_event', { day: 2 }, confirmed));
    await finish(revoked.connect_url!, 'ada');
    expect(accountIn(await attended.invoke('add_event', { day: 2 }, confirmed))).toBe('ada');
    expect(upstream.requests.filter(({ account }) => account === 'ada')).toHaveLength(1);
  });

  test('is asked before the first step of a pipeline, whose later step then uses the account', async () => {
    const user = newUser();
    const refused = await call('note_and_add', user);
    await finish(errorOf(refused).connect_url!, user);
    expect(accountIn(await call('note_and_add', user))).toBe(user);

    const { request_id } = refused.meta;
    const records = await eventually(async () => {
      const found = await recordsOf(mesh, { request_id });
      return found.length > 0 && found;
    });
    expect(records.map(({ skill }) => skill)).toEqual(['note_and_add']);
    expect(JSON.stringify(records)).not.toContain('/connect/');
  });

  test("is asked before a handler runs, for the handler's dependencies", async () => {
    const user = newUser();
    await finish(errorOf(await call('via_handler', user)).connect_url!, user);
    expect(accountIn(await call('via_handler', user))).toBe(user);
  });

  test('gets the link from a toolbox, an old MCP client and the command line', async () => {
    const user = newUser();
    const link = expect.stringMatching(/^http:\/\/\S+\/connect\/\S+$/m);
    const outcome = await new Toolbox(mesh.agent).call('by_http', '{}', { user });
    expect(outcome).toMatchObject({ status: 'needs_user', text: link });
    const old = await connectMcp({
      era: 'old',
      over: 'http',
      key: mesh.agentKey,
      user,
      url: () => gateway,
    });
    expect(await old.call('by_http', {}).finally(() => old.close())).toMatchObject({ text: link });
    expect(await cli(['invoke', 'by_http', '--user', user])).toMatchObject({
      code: 1,
      stderr: link,
    });
  });

  test('connects within one call of an MCP client that can open links', async () => {
    const user = newUser();
    const client = new Client(CLIENT_INFO, {
      capabilities: { elicitation: { url: {} } },
      versionNegotiation: { mode: { pin: '2026-07-28' } },
    });
    let connecting: Promise<void> | undefined;
    client.setRequestHandler('elicitation/create', ({ params }) => {
      connecting = finish((params as { url: string }).url, user);
      return { action: 'accept' };
    });
    await client.connect(
      newTransportFor({ over: 'http', key: mesh.agentKey, user, url: () => gateway }),
    );
    const result = await client.callTool({ name: 'by_http', arguments: {} });
    await Promise.all([connecting, client.close()]);
    expect(result.isError).toBeFalsy();
    expect(JSON.stringify(result.content)).toContain(user);
  });
});

describe("a user's token", () => {
  test.each([...KINDS, 'cached'])('is used for that user alone by %s', async (name) => {
    const pair = [await connectedUser(), await connectedUser()];
    const seen = await repeat(12, 6, async (index) =>
      accountIn(await call(name, pair[index % 2]!)),
    );
    expect(seen).toEqual(seen.map((_, index) => pair[index % 2]));
  });

  test("is not another caller's to use by claiming the same user, even from a shared cache", async () => {
    const user = await connectedUser();
    await repeat(6, 1, () => call('cached', user));
    const other = await mesh.clientFor({ permissions: ['*'] });
    await finish(await linkFor({ user }, other), 'someone-else');
    const replies = await repeat(6, 1, () => other.invoke('cached', {}, { user }));
    expect(new Set(replies.map(accountIn))).toEqual(new Set(['someone-else']));
  });

  test('is refreshed once for 50 calls over two routers', async () => {
    const user = await userWithExpiredToken();
    const replies = await repeat(50, 50, () => call('by_http', user));
    expect(replies.map(accountIn)).toEqual(replies.map(() => user));
    expect(refreshesOf(user)).toHaveLength(1);
  });

  test('is refreshed by another router when the first dies in the middle', async () => {
    const user = await userWithExpiredToken();
    const [dying, other] = mesh.replicas('router');
    await other!.stop();
    upstream.beforeToken = async () => {
      upstream.beforeToken = undefined;
      await dying!.stop('SIGKILL');
      throw new Error('The request is lost.');
    };
    const lost = mesh.request(
      'skills.invoke.by_http',
      '{}',
      { Authorization: `Bearer ${mesh.agentKey}`, 'On-Behalf-Of': user },
      1000,
    );
    await Promise.allSettled([lost, dying!.exited]);
    await Promise.all([dying!.restart(), other!.restart()]);
    expect(accountIn(await call('by_http', user))).toBe(user);
    expect(refreshesOf(user)).toHaveLength(1);
  });

  test('is kept while its provider is down', async () => {
    const user = await userWithExpiredToken();
    upstream.beforeToken = () => Promise.reject(new Error('Down.'));
    const failed = await mesh.request('skills.invoke.by_http', '{}', {
      Authorization: `Bearer ${mesh.agentKey}`,
      'On-Behalf-Of': user,
    });
    expect(errorOf(failed)).toMatchObject({ code: 'UNAVAILABLE', retryable: true });
    upstream.beforeToken = undefined;
    await eventually(async () => accountIn(await call('by_http', user)) === user);
  });

  test.each(['js_job', 'python_job'])('is replaced while %s runs', async (name) => {
    const user = await connectedUser(4);
    // Each token is short-lived, in case the first has expired before the job starts.
    upstream.tokenSeconds = 12;
    expect(accountIn(await call(name, user, { outlast: true }))).toBe(user);
  });

  test.each(['by_http', 'by_mcp'])(
    'is refreshed when the upstream of %s refuses it early',
    async (name) => {
      const user = await connectedUser();
      await upstream.expire(upstream.tokens.at(-2)!);
      expect(accountIn(await call(name, user))).toBe(user);
      expect(refreshesOf(user)).toHaveLength(1);
    },
  );

  test('changes within an MCP session, which ends with its account', async () => {
    const user = await connectedUser();
    const first = unwrap(await call('by_mcp', user));
    await upstream.expire(upstream.tokens.at(-2)!);
    await call('by_http', user);
    expect(unwrap(await call('by_mcp', user))).toEqual(first);

    await mesh.agent.send('connections.disconnect', { connection: 'calendar' }, { user });
    await finish(await linkFor({ user }), 'second-account');
    expect(accountIn(await call('by_mcp', user))).toBe('second-account');
  });

  test.each(KINDS)(
    'asks only its own user to connect again when %s finds it revoked',
    async (name) => {
      const [user, other] = [await connectedUser(), await connectedUser()];
      await upstream.revoke(user);
      const replies = await repeat(20, 10, () => call(name, user));
      expect(tally(replies)).toEqual({ CONNECTION_REQUIRED: 20 });
      expect(accountIn(await call(name, other))).toBe(other);
      await recorded('connections.revoked', { user });

      await finish(errorOf(replies[0]!).connect_url!, user);
      expect(accountIn(await call(name, user))).toBe(user);
    },
  );
});

describe('a link', () => {
  async function expectRefusal(visitor: Visitor, url: string, words: string, details: object) {
    expect(await browse(visitor, url)).toMatchObject({
      status: 403,
      text: expect.stringContaining(words),
    });
    await recorded('connections.refused', details);
  }

  test('of a verified user is theirs alone, and a claim of their name does not reach the account', async () => {
    for (const sub of ['vera', 'mal']) provider.accounts.set(sub, { email: `${sub}@example.test` });
    const verified = { userToken: await provider.tokenFor('vera') };
    const link = await linkFor(verified);
    provider.atKeyboard = 'mal';
    const details = { reason: 'another_person', user: 'vera@example.test' };
    await expectRefusal(new Visitor(gateway), link, 'made for another person', details);

    provider.atKeyboard = 'vera';
    const browser = new Visitor(gateway);
    await finish(link, 'vera', browser);
    const other = await mesh.clientFor({ permissions: ['*'] });
    expect(accountIn(await other.invoke('by_http', {}, verified))).toBe('vera');
    expect(codeOf(await call('by_http', 'vera@example.test'))).toBe('CONNECTION_REQUIRED');

    expect((await browse(browser, '/connections')).text).toContain('Disconnect calendar');
    const after = await browse(browser, '/connections', { disconnect: 'calendar' });
    expect(after.text).toContain('You have none');
    expect(codeOf(await other.invoke('by_http', {}, verified))).toBe('CONNECTION_REQUIRED');
  });

  test('of a claimed user says who would get the account, and works once', async () => {
    const user = newUser();
    const link = await linkFor({ user });
    expect((await browse(new Visitor(gateway), link)).text).toContain(
      `${user}, as a user of the application agent`,
    );
    await finish(link, user);
    await expectRefusal(new Visitor(gateway), link, 'already been used', { user, reason: 'used' });
    expect(await browse(new Visitor(gateway), link.slice(0, -4))).toMatchObject({ status: 404 });
  });

  test('is finished only by the browser that opened it', async () => {
    const user = newUser();
    const [sender, receiver] = [new Visitor(gateway), new Visitor(gateway)];
    const answer = await authorize(
      receiver,
      await open(sender, await linkFor({ user })),
      'receiver',
    );
    await expectRefusal(receiver, answer, 'did not begin', { reason: 'another_browser' });
    await open(receiver, await linkFor({ user }));
    await expectRefusal(receiver, answer, 'another visit', { user, reason: 'another_visit' });
    expect(codeOf(await call('by_http', user))).toBe('CONNECTION_REQUIRED');
  });

  test('connects nothing when access is denied, or with a code that was used before', async () => {
    const [first, second] = [new Visitor(gateway), new Visitor(gateway)];
    const used = new URL(
      await authorize(first, await open(first, await linkFor({ user: newUser() })), 'first'),
    );
    await browse(first, used);

    const user = newUser();
    const denied = new URL(await authorize(second, await open(second, await linkFor({ user }))));
    await expectRefusal(second, denied.href, 'was not granted', { user, reason: 'denied' });
    used.searchParams.set('state', denied.searchParams.get('state')!);
    await expectRefusal(second, used.href, 'has been used', { user, reason: 'bad_code' });
  });
});

describe('a publisher', () => {
  let publisher: Skillbus;

  const sourceOf = async (name: string, http: object = {}) => {
    const keys = {
      connection: 'calendar',
      http: { url: `${upstream.url}/api/me`, headers: BEARER, ...http },
    };
    return (await sourcesOf(skill(name, keys)))[0]!;
  };

  beforeAll(async () => {
    publisher = await mesh.clientFor({
      roles: ['publisher', 'agent'],
      domains: ['default'],
      permissions: ['*'],
    });
  });

  test('gets a connection only once an admin has listed its domain', async () => {
    const user = await connectedUser();
    const published = await publisher.request('publish', { source: await sourceOf('theirs') });
    expect(JSON.stringify(published)).toContain('--domains');
    expect(errorOf(await call('theirs', user)).message).toContain('is not open to this skill');

    const { client_secret, ...same } = calendar;
    const changed = await mesh.admin.request('connections.add', { ...same, domains: ['default'] });
    expect(changed).toMatchObject({ must_reconnect: false, has_client_secret: true });
    await eventually(async () => accountIn(await call('theirs', user)) === user);
  });

  test("cannot send a token to a host that is not the connection's", async () => {
    const [user, elsewhere] = [await connectedUser(), await startUpstream(() => ({}))];
    await publisher.request('publish', {
      source: await sourceOf('astray', { url: elsewhere.url }),
    });
    const headers = { ...BEARER, Host: new URL(elsewhere.url).host };
    await publisher.request('publish', { source: await sourceOf('other_site', { headers }) });
    for (const name of ['astray', 'other_site']) {
      expect(errorOf(await call(name, user)).message).toContain("not in its connection's --hosts");
    }
    expect(codeOf(await call('reaches_more', user))).toBe('SKILL_FAILED');
    expect(upstream.requests.filter(({ account }) => account === user)).toEqual([]);
    expect(elsewhere.requests).toEqual([]);
    await elsewhere.close();
  });

  test("reaches no user's account by a replay or a draft", async () => {
    const user = await connectedUser();
    const { request_id } = (await call('by_http', user)).meta;
    const replay = await eventually(() => publisher.request('replay', { request_id }));
    expect(replay).toMatchObject({
      verdict: 'skipped',
      reason: expect.stringContaining('own account'),
    });
    const draft = await publisher.request('drafts.call', {
      source: await sourceOf('draft'),
      input: {},
      user,
    });
    expect(draft.error?.code).toBe('CONNECTION_REQUIRED');
    expect(codeOf(await publisher.send('connections.accounts', { all: true }))).toBe('FORBIDDEN');
  });
});

describe('an admin', () => {
  test('can keep a connection to verified users, and remove it', async () => {
    await mesh.admin.request('connections.add', {
      ...calendar,
      name: 'strict',
      verified_only: true,
    });
    await mesh.publish(
      skill('strict', {
        connection: 'strict',
        http: { url: `${upstream.url}/api/me`, headers: BEARER },
      }),
    );
    expect(errorOf(await call('strict', newUser())).message).toContain('only for verified users');
    expect((await cli(['connections', 'list'])).stdout).toMatch(/^strict .* strict$/m);
    expect((await cli(['connections', 'remove', 'strict'])).code).toBe(0);
    await eventually(async () =>
      errorOf(await call('strict', newUser())).message.includes('no connection named strict'),
    );
  });

  test.each([
    [{ token_url: 'http://provider.invalid/token' }, 'token_url must begin with https://'],
    [{ hosts: ['https://api.example.com'] }, 'a host without a scheme'],
    [{ hosts: [] }, 'hosts'],
  ])('is told what is wrong with %j', async (change, words) => {
    const reply = await mesh.admin.send('connections.add', { ...calendar, ...change });
    expect(errorOf(reply)).toMatchObject({
      code: 'BAD_REQUEST',
      message: expect.stringContaining(words),
    });
  });

  test('imports an MCP server that has its own OAuth, and adds its connection as the import says', async () => {
    const out = join(mesh.folder, 'imported');
    const url = `${upstream.url}/api/mcp`;
    const importing = spawnCli(['import', 'mcp', 'diary', '--url', url, '--out', out]);
    const start = await importing.until(() => /^http:\S+\n/m.exec(importing.stderr)?.[0]);
    await fetch(await authorize(new Visitor(gateway), start.trim(), 'importer'));
    expect(await importing.exited).toMatchObject({ code: 0 });

    const command = /skillbus (connections add .*)/.exec(importing.stdout)![1]!;
    expect(await cli(command.split(' '))).toMatchObject({ code: 0 });
    const contract = await readFile(join(out, 'me', 'SKILL.md'), 'utf8');
    await mesh.publish({ 'me/SKILL.md': contract.replace('${DIARY_MCP_URL}', url) });
    const user = newUser();
    await finish(errorOf(await call('me', user)).connect_url!, user);
    expect(accountIn(await call('me', user))).toBe(user);
  });

  test('restores accounts on a new mesh, but none that was disconnected since', async () => {
    const [kept, left] = [await connectedUser(), await connectedUser()];
    const [leftToken] = upstream.tokens.slice(-2);
    const file = join(mesh.folder, 'backup.json');
    await cli(['backup', file]);
    const { accounts } = JSON.parse((await cli(['connections', 'accounts', '--json'])).stdout) as {
      accounts: { id: string; user: string }[];
    };
    const { id } = accounts.find(({ user }) => user === left)!;
    await cli(['connections', 'disconnect', 'calendar', '--account', id]);
    expect(await upstream.accountOf(leftToken!)).toBeUndefined();
    expect(await cli(['restore', file])).toMatchObject({ code: 0 });
    expect(codeOf(await call('by_http', left))).toBe('CONNECTION_REQUIRED');

    const fresh = await TestMesh.start({ domains: ['default'], audit: false });
    try {
      const env = { SKILLBUS_URL: fresh.natsUrl, SKILLBUS_KEY: fresh.adminKey };
      expect(await cli(['restore', file, '--trust-keys'], { env })).toMatchObject({ code: 0 });
      const agent = await fresh.clientFor(mesh.agentKey);
      expect(accountIn(await agent.invoke('theirs', {}, { user: kept }))).toBe(kept);
    } finally {
      await fresh.stop();
    }
  });
});

test('skillbus test gives a stand-in token to cases with stubs, and skips the others', async () => {
  const folder = join(mesh.folder, 'tested');
  const http = { url: '${API_URL}/me', headers: BEARER };
  await writeFiles(folder, {
    ...skill('whose', { connection: 'calendar', http }),
    'whose/v1.0.0/tests/cases.yaml': `- { name: stubbed, input: {}, upstream: [{ body: { a: 1 } }], expect: { output: { a: 1 } } }
- { name: live, input: {}, expect: { output: { a: 1 } } }
`,
  });
  const { code, stdout } = await runCli(['test', folder, '--json']);
  expect(code).toBe(0);
  expect((JSON.parse(stdout) as { results: object[] }).results).toEqual(
    expect.arrayContaining([
      expect.objectContaining({ name: 'stubbed', status: 'passed' }),
      expect.objectContaining({
        name: 'live',
        status: 'skipped',
        messages: [expect.stringContaining('SKILLBUS_TEST_TOKEN_CALENDAR')],
      }),
    ]),
  );
});

describe("the mesh's key", () => {
  test('keeps every token and secret out of replies, logs and all that the mesh wrote', async () => {
    const user = await connectedUser();
    const replies = await Promise.all(KINDS.map((name) => call(name, user)));
    expect(replies[1]).toMatchObject({ output: { token: expect.stringMatching(/^\[/) } });
    await mesh.agent.request('receipt', { request_id: replies[1]!.meta.request_id });

    const entries = await readdir(mesh.folder, { recursive: true, withFileTypes: true });
    const paths = entries
      .filter((each) => each.isFile())
      .map((each) => join(each.parentPath, each.name));
    const files = await Promise.all(paths.map((path) => readFile(path, 'latin1').catch(() => '')));
    const all = [
      JSON.stringify(replies),
      ...mesh.services.map(({ logs }) => logs),
      ...files,
    ].join();
    expect(all).toContain(user);
    const secrets = [...upstream.tokens, calendar.client_secret!, mesh.meshKey];
    expect(secrets.filter((secret) => all.includes(secret))).toEqual([]);
  });

  test('must be the right one for a service to start', async () => {
    const before = await mesh.admin.request('keys.list', {});
    const env = {
      SKILLBUS_MESH_KEY: 'f'.repeat(64),
      SKILLBUS_ADMIN_KEY: `sb_other_${'a'.repeat(32)}`,
    };
    const registry = mesh.spawn('registry', env);
    expect(await registry.exited).toMatchObject({ code: 1 });
    expect(registry.logs).toContain("SKILLBUS_MESH_KEY is not this mesh's key");
    expect(await mesh.admin.request('keys.list', {})).toEqual(before);
  });

  test('is needed only by what uses it, and can be given up', async () => {
    const user = await connectedUser();
    const [router, other] = mesh.replicas('router');
    await other!.stop();
    await router!.restart('SIGTERM', { SKILLBUS_MESH_KEY: '' });
    expect(codeOf(await call('note', user))).toBe('ok');
    expect(errorOf(await call('by_http', user)).message).toContain('SKILLBUS_MESH_KEY');

    const [, id] = /the mesh's is (\w+)/.exec(mesh.replicas('registry').at(-1)!.logs)!;
    await router!.restart('SIGTERM', {
      SKILLBUS_MESH_KEY: 'f'.repeat(64),
      SKILLBUS_ABANDONED_MESH_KEY_ID: id!,
    });
    const { text } = await browse(new Visitor(gateway), await linkFor({ user }));
    expect(text).toContain('An admin must give it again');
  });
});
