// The program of a system's caller, which uses that system's own client.
import { apply, type Load } from './load.js';
import { type Call, loadPeer, type PeerName } from './peers/peer.js';
import { answerWith } from './worker.js';
import type { Output } from './workload.js';

export type Target =
  | { client: PeerName; url: string }
  | { client: 'skillbus'; url: string; key: string; skill: string }
  | { client: 'door'; url: string; key: string };

let call: Call;

answerWith(async (message: Target | Load) => {
  if ('pace' in message) return apply(call, message);
  call = await clientFor(message);
});

async function clientFor(target: Target): Promise<Call> {
  switch (target.client) {
    case 'skillbus': {
      const bus = await (await import('#client')).connect(target);
      return async (input) => {
        const reply = await bus.invoke<Output>(target.skill, input);
        if (!reply.ok) throw new Error(reply.error.message);
        return reply.output;
      };
    }
    case 'door': {
      const { mcpClient } = await import('./peers/mcp.js');
      return mcpClient(target.url, { Authorization: `Bearer ${target.key}` });
    }
    default:
      return (await loadPeer(target.client)).client(target.url);
  }
}
