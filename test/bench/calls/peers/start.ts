import type { RunningBroker } from '#processes';
import { System } from '../system.js';
import { Worker } from '../worker.js';
import type { Part } from './main.js';
import type { PeerName } from './peer.js';

export async function startPeer(peer: PeerName, broker?: RunningBroker): Promise<System> {
  const processes: Record<string, number[]> = broker ? { broker: [broker.pid] } : {};
  let url = broker?.url ?? '';
  for (const role of ['executor', 'router'] as const) {
    const worker = new Worker(new URL('main.js', import.meta.url));
    url = await worker.ask<string>({ peer, role, url } satisfies Part);
    processes[role] = [worker.pid];
  }
  return System.calling({ client: 'peer', peer, url }, { processes: () => processes });
}
