import type { Call } from '../workload.js';

/** Another way to get a call from a caller through a router to an executor. */
export interface Peer {
  /** Each is given the address of what it calls, or of the broker, and gives its own. */
  executor(brokerUrl: string): Promise<string>;
  router(url: string): Promise<string>;
  client(url: string): Promise<Call>;
}

export type PeerName = 'relay' | 'nest' | 'moleculer' | 'mcp';

/** On demand, so that a process holds only its own framework in memory. */
export async function loadPeer(name: PeerName): Promise<Peer> {
  return ((await import(`./${name}.js`)) as { peer: Peer }).peer;
}
