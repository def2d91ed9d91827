import { BlockList, isIP } from 'node:net';
import { ConfigError, type Environment } from '../config.js';

export interface Destination {
  /** As a URL spells it: in lower case, with an IPv6 address in brackets. */
  host: string;
  port: number;
}

export interface HostRule {
  host: string;
  /** It covers the names below `host`, and not `host` itself. */
  wildcard: boolean;
  /** Absent: any. */
  port?: number;
}

const RULE = /^(?<star>\*\.)?(?<host>[\w.-]+|\[[\da-f:.]+\])(?::(?<port>\d{1,5}))?$/i;
const MAX_PORT = 65_535;

const LOOPBACK = subnets('127.0.0.0/8', '0.0.0.0/8', '::/127');
/** Clouds hand out their machines' credentials here, and at the two addresses that follow. */
const LINK_LOCAL = subnets('169.254.0.0/16', 'fe80::/10', 'fd00:ec2::/32', '100.100.100.200/32');

/** Reads `api.example.com`, `*.example.com`, `localhost:8080` or `[::1]`. */
export function parseHostRule(text: string): HostRule | undefined {
  const { star, host = '', port } = RULE.exec(text)?.groups ?? {};
  if (!URL.canParse(`http://${host}`) || Number(port) > MAX_PORT) return undefined;
  const rule = { host: destinationOf(new URL(`http://${host}`)).host, wildcard: Boolean(star) };
  return port === undefined ? rule : { ...rule, port: Number(port) };
}

export function hostRulesIn(env: Environment, variable: string): HostRule[] {
  const items = (env[variable] ?? '').split(',').map((item) => item.trim());
  return items.filter(Boolean).map((item) => {
    const rule = parseHostRule(item);
    if (rule) return rule;
    throw new ConfigError(
      `${variable} must be hosts separated by commas, such as api.example.com,*.example.org:8443.`,
    );
  });
}

export function destinationOf(url: URL): Destination {
  const usualPort = ['https:', 'wss:'].includes(url.protocol) ? 443 : 80;
  return { host: url.hostname.replace(/\.$/, ''), port: url.port ? Number(url.port) : usualPort };
}

/** Gives every spelling of an address, such as `0x7f.1`, its one usual form. */
export function parseDestination(host: string, port: number): Destination | undefined {
  const rule = parseHostRule(`${isIP(host) === 6 ? `[${host}]` : host}:${port}`);
  return rule?.port && !rule.wildcard ? { host: rule.host, port: rule.port } : undefined;
}

/** Whether the rules allow a destination, or everything that another rule allows. */
export function allows(rules: HostRule[], wanted: Destination | HostRule): boolean {
  const wantsWildcard = 'wildcard' in wanted && wanted.wildcard;
  return rules.some(({ host, wildcard, port }) => {
    if (port !== undefined && port !== wanted.port) return false;
    if (host === wanted.host) return wildcard === wantsWildcard;
    return wildcard && wanted.host.endsWith(`.${host}`);
  });
}

/**
 * Whoever controls a name decides what it resolves to, so allowing the name does not allow the
 * service's own machine or its cloud's credentials. The operator must list such an address.
 */
export function addressFault(
  { host, port }: Destination,
  address: string,
  listed: HostRule[],
): string | undefined {
  const family = isIP(address) === 6 ? 'ipv6' : 'ipv4';
  const [unzoned = ''] = address.split('%');
  const resolved = parseDestination(unzoned, port);
  if (resolved && allows(listed, resolved)) return undefined;

  const remedy = 'An operator can list that address in SKILLBUS_ALLOWED_HOSTS.';
  if (LINK_LOCAL.check(unzoned, family)) return `${address} is a link-local address. ${remedy}`;
  const saysLoopback = isIP(withoutBrackets(host)) !== 0 || /(^|\.)localhost$/.test(host);
  if (!LOOPBACK.check(unzoned, family) || saysLoopback) return undefined;
  return `${host} resolves to the loopback address ${address}. ${remedy}`;
}

export function withoutBrackets(host: string): string {
  return host.replace(/^\[|\]$/g, '');
}

function subnets(...ranges: string[]): BlockList {
  const list = new BlockList();
  for (const [address = '', bits] of ranges.map((range) => range.split('/'))) {
    list.addSubnet(address, Number(bits), isIP(address) === 6 ? 'ipv6' : 'ipv4');
  }
  return list;
}
