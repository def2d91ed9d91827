import { existsSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { Injectable } from '@nestjs/common';
import { type Contract, parseTemplate, RAW_SOCKETS } from '#contract';
import { allows, destinationOf, type HostRule, parseHostRule } from '#service-kit';
import { ExecutorConfig } from '../config.js';
import { bindingVariable, HostPolicy } from './host-policy.js';
import { contains, parsePathGrant, type PathGrant } from './paths.js';
import { PolicyError } from './policy-error.js';
import { PrivatePaths } from './private-paths.js';

/** What a contract asks for. */
export type RequestedPermissions = Pick<Contract, 'name' | 'network' | 'files' | 'secrets'>;

/** What a handler's process gets, beyond its own code. */
export interface Permissions {
  hosts: HostRule[];
  /** The executor's whole network, with no proxy. */
  rawSockets: boolean;
  files: PathGrant[];
}

type OperatorLimits = Pick<ExecutorConfig, 'rawSockets' | 'allowedFiles'>;

/** Checks the permissions that a contract asks for against what the operator allows. */
@Injectable()
export class PermissionPolicy {
  constructor(
    private readonly config: ExecutorConfig,
    private readonly hostPolicy: HostPolicy,
    private readonly privatePaths: PrivatePaths,
  ) {}

  /** Throws a `PolicyError` unless all can be granted. */
  grant(
    requested: RequestedPermissions,
    variables: Record<string, string>,
    allowed: OperatorLimits = this.config,
  ): Permissions {
    const rawSockets = requested.network.includes(RAW_SOCKETS);
    if (rawSockets && !allowed.rawSockets.includes(requested.name)) {
      throw new PolicyError(
        `\`network: ["*"]\` asks for raw sockets. An operator can allow them by listing ${requested.name} in SKILLBUS_RAW_SOCKETS.`,
      );
    }
    const hosts = requested.network
      .filter((entry) => entry !== RAW_SOCKETS)
      .map((entry) => ruleFor(entry, variables));
    const files = requested.files.map((entry) => this.grantPath(entry, variables, allowed));
    const permissions = { hosts, rawSockets, files };
    for (const secret of requested.secrets) this.checkBinding(secret, permissions);
    return permissions;
  }

  /** For an entry that the operator wrote, which needs no second approval. Private paths stay hidden. */
  grantListed(requested: RequestedPermissions): Permissions {
    return this.grant(requested, {}, { rawSockets: [requested.name], allowedFiles: ['/:rw'] });
  }

  /** Code could send a secret to any host that it reaches. */
  private checkBinding(secret: string, { hosts, rawSockets }: Permissions): void {
    const bound = this.hostPolicy.hostsFor(secret);
    if (!bound || (!rawSockets && hosts.every((rule) => allows(bound, rule)))) return;
    throw new PolicyError(
      `The secret ${secret} may go only to the hosts in ${bindingVariable(secret)}, and \`network\` reaches others.`,
    );
  }

  private grantPath(
    entry: string,
    variables: Record<string, string>,
    allowed: OperatorLimits,
  ): PathGrant {
    const written = fill(entry, variables);
    if (!isAbsolute(written))
      throw new PolicyError(`${entry} in \`files\` is not an absolute path.`);

    const wanted = parsePathGrant(written);
    const isAllowed = allowed.allowedFiles
      .map(parsePathGrant)
      .some(({ path, writable }) => contains(path, wanted.path) && (writable || !wanted.writable));
    if (!isAllowed) {
      const setting = wanted.writable ? `${wanted.path}:rw` : wanted.path;
      throw new PolicyError(
        `\`files\` asks for ${entry}. An operator can allow it by listing ${setting} in SKILLBUS_ALLOWED_FILES.`,
      );
    }
    const hidden = this.privatePaths.overlapping(wanted.path);
    if (hidden !== undefined) {
      throw new PolicyError(
        `${entry} in \`files\` overlaps ${hidden}, which no handler may reach. Name a narrower path.`,
      );
    }
    if (!existsSync(wanted.path)) throw new PolicyError(`${entry} in \`files\` does not exist.`);
    return wanted;
  }
}

/** A variable may hold a URL or a bare host. */
function ruleFor(entry: string, variables: Record<string, string>): HostRule {
  const text = fill(entry, variables);
  if (/^(http|ws)s?:\/\//i.test(text) && URL.canParse(text)) {
    return { ...destinationOf(new URL(text)), wildcard: false };
  }
  const rule = parseHostRule(text);
  if (rule) return rule;
  throw new PolicyError(
    `${entry} in \`network\` is neither a host nor an http:// or https:// URL.`,
  );
}

function fill(template: string, variables: Record<string, string>): string {
  const [first] = parseTemplate(template);
  if (first?.kind !== 'variable') return template;
  return template.replace(`\${${first.name}}`, () => variables[first.name] ?? '');
}
