import { connect, type Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import {
  allows,
  type Destination,
  type HostRule,
  parseDestination,
  withoutBrackets,
} from '#service-kit';
import { Tunnel, Tunnels } from '../ipc/tunnels.js';
import type { HostPolicy } from '../policy/host-policy.js';
import { PolicyError } from '../policy/policy-error.js';
import type { NetworkOverride } from './network-override.js';

const MAX_TUNNELS = 1024;
const TLS_HANDSHAKE = 0x16;
const HTTP_REQUEST = /^[A-Z-]{3,20} [/*h]/;
const NOT_HTTP =
  'Only HTTP and TLS pass to the hosts in `network`. Other protocols need `network: ["*"]` and SKILLBUS_RAW_SOCKETS.';

/** A sandboxed process's only way out. It connects to the skill's `network` hosts and no others. */
export function serveEgress(
  channel: Duplex,
  hosts: HostRule[],
  policy: HostPolicy,
  networkOverride?: NetworkOverride,
): void {
  const tunnels = new Tunnels(channel, ({ id, host, port }) => {
    // An error has reached the handler by the time that it is emitted.
    const tunnel = tunnels.add(new Tunnel(id, tunnels.send)).on('error', () => undefined);
    const destination = parseDestination(host, port);
    const fault = destination ? faultOf(destination) : `${host}:${port} is not an address.`;
    if (!destination || fault !== undefined) return void tunnel.destroy(new PolicyError(fault));
    const upstream = networkOverride?.connect(destination) ?? connectTo(destination, policy);
    upstream.once('connect', () => tunnels.send({ type: 'opened', id }));
    join(tunnel, upstream);
  });

  function faultOf(destination: Destination): string | undefined {
    if (!allows(hosts, destination)) {
      return `${destination.host}:${destination.port} is not among the hosts in the skill's \`network\`.`;
    }
    if (tunnels.size > MAX_TUNNELS) return `${MAX_TUNNELS} connections are already open.`;
    return policy.literalFault(destination);
  }
}

function connectTo(destination: Destination, policy: HostPolicy): Socket {
  const lookup = policy.lookupFor(destination);
  const { host, port } = destination;
  return connect({ host: withoutBrackets(host), port, lookup, noDelay: true });
}

function join(tunnel: Tunnel, upstream: Socket): void {
  const refuse = (): void => void tunnel.destroy(new PolicyError(NOT_HTTP));
  const end = (): void => void tunnel.end();
  upstream.on('error', (error) => tunnel.destroy(error));
  // No server of HTTP or TLS speaks first.
  upstream.once('data', refuse).once('end', end);
  tunnel.once('close', () => upstream.destroy());

  tunnel.once('data', (first: Buffer) => {
    if (opensHttpOrTls(first)) {
      upstream.off('data', refuse).off('end', end).write(first);
      tunnel.pipe(upstream).pipe(tunnel);
    } else {
      refuse();
    }
  });
}

function opensHttpOrTls(first: Buffer): boolean {
  return first[0] === TLS_HANDSHAKE || HTTP_REQUEST.test(first.toString('latin1', 0, 32));
}
