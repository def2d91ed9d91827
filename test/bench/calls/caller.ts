// The program of a system's caller.
import type { McpTarget } from './clients/mcp.js';
import type { SkillTarget } from './clients/skillbus.js';
import { apply, type Load } from './load.js';
import { loadPeer, type PeerName } from './peers/peer.js';
import { answerWith } from './worker.js';
import type { Call } from './workload.js';

export type SkillClient = 'typescriptClient' | 'natsClient' | 'httpClient';

export type Target =
  | ({ client: SkillClient } & SkillTarget)
  | ({ client: 'mcpClient' } & McpTarget)
  | { client: 'restateClient'; url: string }
  | { client: 'peer'; peer: PeerName; url: string };

let call: Call;

answerWith(async (message: Target | Load) => {
  if ('pace' in message) return apply(call, message);
  call = await clientFor(message);
});

async function clientFor(target: Target): Promise<Call> {
  switch (target.client) {
    case 'peer':
      return (await loadPeer(target.peer)).client(target.url);
    case 'mcpClient':
      return (await import('./clients/mcp.js')).mcpClient(target);
    case 'restateClient':
      return (await import('./clients/restate.js')).restateClient(target.url);
    default:
      return (await import('./clients/skillbus.js'))[target.client](target);
  }
}
