import { startExternal } from './external/peers.js';
import {
  callingMcp,
  callingSkill,
  callingUpstream,
  callingWorkflow,
  callingSignedIn,
  callingWithUserToken,
} from './mesh.js';
import { startPeer } from './peers/start.js';
import type { Shared } from './shared.js';
import type { System } from './system.js';
import { READ, WRITE } from './workload.js';

type Starters = Record<string, (shared: Shared) => Promise<System>>;

/** In the order of their turns, in which those that are compared are close together. */
const SINGLE_CALLS = {
  relay: async (shared) => startPeer('relay', await shared.plainBroker()),
  moleculer: async (shared) => startPeer('moleculer', await shared.plainBroker()),
  skillbus: async (shared) => callingSkill(await shared.mesh(), 'typescriptClient', READ),
  nest: async (shared) => startPeer('nest', await shared.plainBroker()),
  skillbus_nats: async (shared) => callingSkill(await shared.mesh(), 'natsClient', READ),
  skillbus_nats_writes: async (shared) => callingSkill(await shared.mesh(), 'natsClient', WRITE),
  skillbus_writes: async (shared) => callingSkill(await shared.mesh(), 'typescriptClient', WRITE),
  skillbus_http_writes: async (shared) => callingSkill(await shared.mesh(), 'httpClient', WRITE),
  restate: (shared) => startExternal('restate', shared),
  skillbus_http: async (shared) => callingSkill(await shared.mesh(), 'httpClient', READ),
  skillbus_http_user_token: async (shared) =>
    callingWithUserToken(await shared.mesh(), await shared.provider()),
  skillbus_mcp_signed_in: (shared) =>
    shared.provider().then(async () => callingSignedIn(await shared.mesh())),
  skillbus_mcp: async (shared) => callingMcp(await shared.mesh(), { tool: READ }),
  mcp: () => startPeer('mcp'),
  skillbus_mcp_2026: async (shared) =>
    callingMcp(await shared.mesh(), { tool: READ, revision: '2026-07-28' }),
  skillbus_mcp_writes: async (shared) => callingMcp(await shared.mesh(), { tool: WRITE }),
  skillbus_mcp_upstream: async (shared) =>
    callingUpstream(await shared.mesh(), await shared.upstream()),
  contextforge: (shared) => startExternal('contextforge', shared),
} satisfies Starters;

const WORKFLOWS = {
  restate_workflows: (shared) => startExternal('restate_workflows', shared),
  skillbus_workflows: async (shared) => callingWorkflow(await shared.mesh()),
  restate_inline_steps: (shared) => startExternal('restate_inline_steps', shared),
} satisfies Starters;

export const SYSTEMS = { ...SINGLE_CALLS, ...WORKFLOWS };

export type SystemName = keyof typeof SYSTEMS;

export const SYSTEM_NAMES = Object.keys(SYSTEMS) as SystemName[];
export const WORKFLOW_SYSTEMS = Object.keys(WORKFLOWS) as SystemName[];
