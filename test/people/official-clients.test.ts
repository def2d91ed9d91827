import { setTimeout as sleep } from 'node:timers/promises';
import type { Page } from 'playwright-core';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { freePorts } from '../../libs/processes/src/ports.js';
import { inspect, useConsole } from '../console/browser.js';
import { confirm, press, sees } from '../console/shop.js';
import { TestProvider } from '../support/identity-provider.js';
import { eventually } from '../support/index.js';
import type { McpCaller } from '../support/mcp-client.js';
import { OAuthClient } from '../support/oauth-client.js';
import { type ApiRequest, OAuthUpstream } from '../support/oauth-upstream.js';
import { repeat, skill } from '../support/skill.js';
import { OFFICIAL_CLIENTS } from './official-clients.js';

type ClientName = keyof typeof OFFICIAL_CLIENTS;

/** Short, so that the clients also have to refresh. */
const TOKEN_MS = 20_000;

let provider: TestProvider;
let calendar: OAuthUpstream;
let gateway: string;
const clients = new Map<ClientName, McpCaller>();

const app = useConsole(async () => {
  [provider, calendar] = await Promise.all([TestProvider.start(), OAuthUpstream.start()]);
  const [port] = await freePorts(1);
  // Another site than the provider's, as it would be, so that the browser withholds what it would.
  gateway = `http://localhost:${port}`;
  const staff = { roles: ['agent'], permissions: ['calendar:*'] };
  return {
    domains: ['default'],
    routers: 2,
    env: {
      gateway: { SKILLBUS_HTTP_PORT: String(port) },
      router: { SKILLBUS_PUBLIC_URL: gateway },
      registry: { ...provider.serve(gateway, { staff }), SKILLBUS_MCP_TOKEN_MS: String(TOKEN_MS) },
    },
  };
});

beforeAll(async () => {
  await app.mesh.admin.request('connections.add', calendar.serve(gateway, 'calendar'));
  const calling = (method: string) => ({
    connection: 'calendar',
    permissions: ['calendar:use'],
    http: {
      method,
      url: `${calendar.url}/api/events`,
      headers: { Authorization: 'Bearer ${connection.token}' },
    },
  });
  await app.mesh.publish({
    ...skill('add_event', {
      ...calling('POST'),
      effect: 'write',
      input_schema: { title: 'string' },
    }),
    ...skill('list_events', { ...calling('GET'), cache: '1m' }),
  });
});

afterAll(async () => {
  await Promise.all([...clients.values()].map((client) => client.close()));
  provider.stop();
  calendar.stop();
});

function accountOf(name: ClientName): string {
  return name.toLowerCase().replace(' ', '-');
}

function comesToKeyboard(account: string): void {
  provider.accounts.set(account, { email: `${account}@example.test`, groups: ['staff'] });
  provider.atKeyboard = calendar.atKeyboard = account;
}

async function connectAccount(page: Page): Promise<void> {
  await page.getByRole('link', { name: /^Continue to/ }).click();
  await sees(page, 'Your calendar account is connected');
}

async function confirmCall(page: Page, shown: string): Promise<void> {
  await sees(page, shown);
  await inspect(page, 'confirm');
  await press(page, 'Confirm');
  await sees(page, 'Confirmed');
}

it.each([
  ['TypeScript v1', 'by a link'],
  ['TypeScript v2', 'in the client'],
  ['Python', 'by a link'],
] as const)(
  "%s goes from the address alone to a write with its user's own token, confirmed %s",
  async (name, how) => {
    const account = accountOf(name);
    comesToKeyboard(account);
    const page = await app.open('/', { key: null });
    const questions: string[] = [];
    const client = await OFFICIAL_CLIENTS[name](`${gateway}/mcp`, {
      async consent(url) {
        await page.goto(url);
        await sees(page, new RegExp(`^Allow ${name}.* to use skills as you`));
        await sees(page, `${account}@example.test`);
        await inspect(page, 'consent');
        await press(page, 'Allow');
      },
      asked: (question) => void questions.push(question),
    });
    clients.set(name, client);

    const event = { title: `Lunch of ${account}` };
    const written = () => calendar.requests.filter(({ body }) => body.includes(event.title));
    const followed: string[] = [];
    let result = await client.call('add_event', event);
    // The person follows each link that the model is given, and the model calls again.
    while (result.error && !followed.includes(result.error.code)) {
      followed.push(result.error.code);
      expect(written()).toEqual([]);
      await page.goto(/http\S+/.exec(result.text)![0]);
      if (result.error.code === 'CONNECTION_REQUIRED') await connectAccount(page);
      else await confirmCall(page, event.title);
      result = await client.call('add_event', event);
    }

    expect(followed).toContain('CONNECTION_REQUIRED');
    if (how === 'by a link') expect(followed).toContain('APPROVAL_REQUIRED');
    else expect(questions.at(-1)).toContain(event.title);
    expect(result.error).toBeUndefined();
    expect(written()).toMatchObject([{ account, method: 'POST' }]);
    for (const token of calendar.tokens) expect(result.text).not.toContain(token);
  },
  120_000,
);

it('people who call at once each get their own answer, also across a refresh', async () => {
  expect(clients.size).toBe(3);
  const lastTokens = async () =>
    (await app.mesh.admin.request('sign_ins.list', {})).sign_ins.map(
      ({ refreshed_at }) => refreshed_at,
    );
  const before = await lastTokens();
  const callAll = () =>
    Promise.all(
      [...clients].map(async ([name, client]) => {
        // Calls that are made together all meet the expired token, and each refreshes it.
        const answers = await repeat(4, name === 'Python' ? 1 : 4, () =>
          client.call('list_events', {}),
        );
        const accounts = answers.map(({ text }) => (JSON.parse(text) as ApiRequest).account);
        expect(new Set(accounts)).toEqual(new Set([accountOf(name)]));
      }),
    );
  const deadline = Date.now() + 4 * TOKEN_MS;
  while ((await lastTokens()).some((at) => before.includes(at))) {
    expect(Date.now()).toBeLessThan(deadline);
    await Promise.all([callAll(), sleep(500)]);
  }
  expect(await lastTokens()).toHaveLength(3);
}, 120_000);

it('an admin finds a sign-in in the console, and ends it', async () => {
  comesToKeyboard('leaver');
  const client = await OAuthClient.register(gateway, 'Notes');
  const { refresh_token } = await client.signIn();

  const page = await app.open('/keys');
  await sees(page, 'leaver@example.test');
  await inspect(page, 'sign-ins');
  await press(page, 'Sign leaver@example.test out of Notes');
  await confirm(page, 'Revoke');
  await eventually(async () => (await page.getByText('leaver@example.test').count()) === 0);
  expect(await client.refresh(refresh_token)).toMatchObject({ error: 'invalid_grant' });
});
