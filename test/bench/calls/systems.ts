import { callingMcp, callingSkill } from './mesh.js';
import { startPeer } from './peers/start.js';
import type { Shared } from './shared.js';
import type { System } from './system.js';
import { READ, WRITE } from './workload.js';

/** In the order of their turns, in which those that are compared are close together. */
export const SYSTEMS = {
  relay: async (shared) => startPeer('relay', await shared.plainBroker()),
  moleculer: async (shared) => startPeer('moleculer', await shared.plainBroker()),
  skillbus: async (shared) => callingSkill(await shared.mesh(), 'typescriptClient', READ),
  nest: async (shared) => startPeer('nest', await shared.plainBroker()),
  skillbus_nats: async (shared) => callingSkill(await shared.mesh(), 'natsClient', READ),
  skillbus_nats_writes: async (shared) => callingSkill(await shared.mesh(), 'natsClient', WRITE),
  skillbus_writes: async (shared) => callingSkill(await shared.mesh(), 'typescriptClient', WRITE),
  skillbus_http_writes: async (shared) => callingSkill(await shared.mesh(), 'httpClient', WRITE),
  skillbus_http: async (shared) => callingSkill(await shared.mesh(), 'httpClient', READ),
  skillbus_mcp: async (shared) => callingMcp(await shared.mesh(), READ),
  mcp: () => startPeer('mcp'),
  skillbus_mcp_2026: async (shared) => callingMcp(await shared.mesh(), READ, '2026-07-28'),
  skillbus_mcp_writes: async (shared) => callingMcp(await shared.mesh(), WRITE),
} satisfies Record<string, (shared: Shared) => Promise<System>>;

export type SystemName = keyof typeof SYSTEMS;

export const SYSTEM_NAMES = Object.keys(SYSTEMS) as SystemName[];
