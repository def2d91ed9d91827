import { lookup } from 'node:dns/promises';
import type { LookupAddress } from 'node:dns';
import type { LookupFunction } from 'node:net';
import type { SecureContext } from 'node:tls';
import ipaddr from 'ipaddr.js';
import type { Environment } from '../config.js';
import { OutboundConfig } from './config.js';
import {
  allows,
  type Destination,
  destinationOf,
  addressFault,
  type HostRule,
  hostRulesIn,
  parseDestination,
  withoutBrackets,
} from './hosts.js';
import { dispatcherOptions, type ProxySettings, proxySettings } from './proxy.js';
import { trustAlso } from './trust.js';

interface Fetched {
  status: number;
  cacheControl?: string;
  text: string;
}

/** Fetches an address that a stranger chose. It follows no redirect, and enters no private network. */
export class PublicFetcher {
  private readonly listed: HostRule[];
  private readonly proxy: ProxySettings;
  private readonly secureContext?: SecureContext;

  constructor(env: Environment) {
    const config = new OutboundConfig(env);
    this.listed = hostRulesIn(env, 'SKILLBUS_ALLOWED_HOSTS');
    // A proxy looks the host up again, so one is never taken from HTTP_PROXY unasked.
    this.proxy = proxySettings(config);
    if (config.upstreamCaFile) this.secureContext = trustAlso(config.upstreamCaFile);
  }

  async get(
    url: URL,
    { signal, maxBytes }: { signal?: AbortSignal | null; maxBytes: number },
  ): Promise<Fetched> {
    const { EnvHttpProxyAgent, request } = await import('undici');
    const { secureContext } = this;
    const toHost = { secureContext, lookup: pinnedTo(await this.addressesOf(url)) };
    const dispatcher = new EnvHttpProxyAgent({
      ...dispatcherOptions(this.proxy, toHost, { secureContext }),
      maxResponseSize: maxBytes,
    });
    try {
      const headers = { accept: 'application/json', 'user-agent': 'skillbus' };
      const answer = await request(url, { dispatcher, signal, headers });
      const cacheControl = answer.headers['cache-control']?.toString();
      return { status: answer.statusCode, cacheControl, text: await answer.body.text() };
    } finally {
      await dispatcher.destroy();
    }
  }

  /** Behind a proxy there may be none: only the proxy can look up names outside. */
  private async addressesOf(url: URL): Promise<LookupAddress[]> {
    const destination = destinationOf(url);
    const found = await lookup(withoutBrackets(destination.host), { all: true }).catch(() => []);
    const faults = found.map(({ address }) =>
      publicAddressFault(destination, address, this.listed),
    );
    const usable = found.filter((_, index) => faults[index] === undefined);
    if (usable.length === 0 && found.length > 0) throw new Error(faults[0]);
    return usable;
  }
}

/** The rules of every outbound request, and besides: a private address only if its host is listed. */
export function publicAddressFault(
  destination: Destination,
  address: string,
  listed: HostRule[],
): string | undefined {
  const fault = addressFault(destination, address, listed);
  if (fault !== undefined || ipaddr.process(address).range() === 'unicast') return fault;
  const asAddress = parseDestination(address, destination.port);
  if (allows(listed, destination) || (asAddress && allows(listed, asAddress))) return undefined;
  return `${destination.host} is not on the public internet. An operator can list it in SKILLBUS_ALLOWED_HOSTS.`;
}

/** The socket connects to the very addresses that were checked, so DNS cannot change its mind. */
function pinnedTo(addresses: LookupAddress[]): LookupFunction {
  return (hostname, { all }, callback) => {
    const [first] = addresses;
    if (first) callback(null, all ? addresses : first.address, first.family);
    else callback(new Error(`${hostname} has no address.`), '');
  };
}
