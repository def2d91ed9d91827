import { Injectable } from '@nestjs/common';
import type { McpImplementation } from '#contract';
import {
  type Address,
  fillProgram,
  literalCredentialsOf,
  type NamedServer,
  parseServers,
  settingsOf,
} from '#mcp-client';
import { ConfigError } from '#service-kit';
import { ExecutorConfig } from '../config.js';
import { renderHeaders } from '../http/build-request.js';
import { buildUrl } from '../http/build-url.js';
import { checkTargets, refused } from '../http/destinations.js';
import type { TemplateValues } from '../http/templates.js';
import { HostPolicy } from '../policy/host-policy.js';
import { SecretsResolver } from '../policy/secrets-resolver.js';
import { misconfigured } from '../run-failed.js';
import type { Provenance, SecretValues } from '../skill-runner.js';
import type { ListedProgram } from './server-launcher.js';

export interface Target {
  /** The operator's name for the server, if it has one. */
  name?: string;
  endpoint: Address | ListedProgram;
  /** All callers may use one connection. */
  shared: boolean;
  /** What the server is given, which is masked if the server repeats it. */
  credentials: string[];
  /** For a skill with a `url`: its headers, with those that send the end user's token. */
  headersWith?: (token: string) => Record<string, string>;
}

/** Decides where an `mcp:` skill may go. Only the operator's configuration can name a program. */
@Injectable()
export class McpTargets {
  private readonly servers: Map<string, NamedServer>;

  constructor(
    config: ExecutorConfig,
    private readonly secrets: SecretsResolver,
    private readonly policy: HostPolicy,
  ) {
    try {
      this.servers = parseServers(config.mcpServers ?? '{}');
    } catch (cause) {
      throw new ConfigError(`SKILLBUS_MCP_SERVERS: ${(cause as Error).message}`, { cause });
    }
  }

  /** Throws `RunFailed` unless the skill may use the server. */
  of(
    mcp: McpImplementation,
    given: SecretValues,
    provenance: Provenance,
    tokenHosts?: string[],
  ): Target {
    if ('server' in mcp) return this.named(mcp.server, provenance);
    const values = { ...given, input: {} };
    return {
      endpoint: this.address(mcp, values, provenance, tokenHosts),
      shared: false,
      credentials: Object.values(given.secrets),
      headersWith: (token) => renderHeaders(mcp.headers, { ...values, token }),
    };
  }

  private named(name: string, provenance: Provenance): Target {
    const server = this.servers.get(name);
    if (!server) throw refused(`The MCP server ${name} is not in SKILLBUS_MCP_SERVERS.`);
    if (provenance === 'api' && !server.allow_published) {
      throw refused(
        `It was published through the API, and ${name} in SKILLBUS_MCP_SERVERS lacks "allow_published": true.`,
      );
    }
    const wanted = settingsOf(server);
    const { missing, ...values } = this.secrets.resolve({
      name: `The MCP server ${name}`,
      ...wanted,
    });
    if (missing) throw misconfigured(missing);

    const credentials = [...Object.values(values.secrets), ...literalCredentialsOf(server)];
    const endpoint =
      'url' in server
        ? this.address(server, { ...values, input: {} }, 'folder')
        : { name, program: fillProgram(server, values), secrets: wanted.secrets };
    return { name, endpoint, shared: server.shared, credentials };
  }

  private address(
    written: { url: string; headers: Record<string, string> },
    values: TemplateValues,
    provenance: Provenance,
    tokenHosts?: string[],
  ): Address {
    const url = buildUrl(written.url, values);
    const headers = renderHeaders(written.headers, values);
    const sent = settingsOf(written).secrets;
    checkTargets({ sent, tokenHosts }, { url, hostHeader: headers.host }, provenance, this.policy);
    return { url: url.href, headers };
  }
}
