import type { Input, Output } from '../workload.js';

export type Call = (input: Input) => Promise<Output>;

/** Another way to get a call from a caller through a router to an executor. */
export interface Peer {
  /** Each is given the address of what it calls, or of the broker, and gives its own. */
  executor(brokerUrl: string): Promise<string>;
  router(url: string): Promise<string>;
  client(url: string): Promise<Call>;
}

export const PEERS = ['relay', 'nest', 'moleculer', 'mcp'] as const;

export type PeerName = (typeof PEERS)[number];

/** On demand, so that a process holds only its own framework in memory. */
export async function loadPeer(name: PeerName): Promise<Peer> {
  return ((await import(`./${name}.js`)) as { peer: Peer }).peer;
}
