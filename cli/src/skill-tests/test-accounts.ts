import type { Contract } from '#contract';
import { fill } from '#mcp-client';
import type { Caller } from '#protocol';
import type { Environment } from '#service-kit';
import type { TemporaryMesh } from '../dev/temporary-mesh.js';

/** Without a refresh token, nothing is ever sent there. */
const NO_PROVIDER = 'https://provider.invalid/';

/** @settings Clients and the command line */
// eslint-disable-next-line @typescript-eslint/consistent-indexed-object-style -- a Record has no place for the comment
export interface TestTokens {
  /** Your own token at the connection of that name, for cases of `skillbus test` that have no stubs. */
  [name: `SKILLBUS_TEST_TOKEN_${string}`]: string | undefined;
}

export function tokenVariableOf(connection: string): keyof TestTokens {
  return `SKILLBUS_TEST_TOKEN_${connection.toUpperCase().replaceAll('-', '_')}`;
}

/** Gives a test's mesh the connections that its skills name, and each user an account at them. */
export class TestAccounts {
  constructor(
    private readonly running: TemporaryMesh,
    private readonly env: Environment,
  ) {}

  async addConnections(contracts: Contract[]): Promise<void> {
    for (const name of new Set(contracts.flatMap(({ connection }) => connection ?? []))) {
      const users = contracts.filter(({ connection }) => connection === name);
      const hosts = users.flatMap((contract) => this.hostsOf(contract));
      await this.running.admin.request('connections.add', {
        ...{ name, authorize_url: NO_PROVIDER, token_url: NO_PROVIDER, client_id: 'test' },
        hosts: [...new Set([new URL(NO_PROVIDER).host, ...hosts])],
      });
    }
  }

  async connect(caller: Caller, user: string): Promise<void> {
    const { accounts, catalog } = this.running.mesh;
    for (const { name, generation } of catalog.connections()) {
      const entry = await accounts.read(accounts.idOf(name, { user, caller }));
      if (entry.account) continue;
      const tokens = { access_token: this.env[tokenVariableOf(name)] ?? `stand-in-for-${name}` };
      const about = { user, caller, connection: name, connected_at: new Date().toISOString() };
      await accounts.write(entry, { ...about, generation, grant: entry.id, tokens });
    }
  }

  /** Wherever the skill goes. Only the real connection can say whether its token may go there. */
  private hostsOf({ implementation, network, secrets, variables }: Contract): string[] {
    const valuesOf = (prefix: string, names: string[]): Record<string, string> =>
      Object.fromEntries(names.map((name) => [name, this.env[prefix + name] ?? '']));
    const values = {
      secrets: valuesOf('SKILLBUS_SECRET_', secrets),
      variables: valuesOf('SKILLBUS_VAR_', variables),
    };
    const templates = 'url' in implementation ? [implementation.url] : network;
    return templates.flatMap((template) => {
      const text = fill(template, values);
      const url = text.includes('://') ? URL.parse(text) : null;
      if (!url) return /^[\w[]|^\*\./.test(text) ? text : [];
      return `${url.hostname}:${url.port || (['https:', 'wss:'].includes(url.protocol) ? 443 : 80)}`;
    });
  }
}
