// The program of a peer's router or executor.
import { answerWith } from '../worker.js';
import { loadPeer, type PeerName } from './peer.js';

export interface Part {
  peer: PeerName;
  role: 'router' | 'executor';
  url: string;
}

answerWith(async ({ peer, role, url }: Part) => (await loadPeer(peer))[role](url));
