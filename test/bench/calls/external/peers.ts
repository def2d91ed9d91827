import { findBubblewrap, findNatsServer } from '#processes';
import type { Shared } from '../shared.js';
import type { System } from '../system.js';
import { INLINE_WORKFLOW, WORKFLOW, WRITE } from '../workload.js';
import { contextforge } from './contextforge.js';
import { folderOf, install } from './install.js';
import { assertCanIsolate } from './isolation.js';
import { restateCalling } from './restate.js';

const PEERS = {
  restate: restateCalling(WRITE),
  restate_workflows: restateCalling(WORKFLOW),
  restate_inline_steps: restateCalling(INLINE_WORKFLOW),
  contextforge,
};

export type ExternalName = keyof typeof PEERS;

export function isExternal(name: string): name is ExternalName {
  return name in PEERS;
}

export function startExternal(name: ExternalName, shared: Shared): Promise<System> {
  return PEERS[name].start(folderOf(PEERS[name]), shared);
}

/** Fetches all that a run without a network needs. Resolves to the peers that cannot run here. */
export async function prepare(names: ExternalName[]): Promise<ExternalName[]> {
  await Promise.all([findNatsServer(), findBubblewrap()]);
  return names.filter((name) => {
    try {
      assertCanIsolate();
      install(PEERS[name]);
      return false;
    } catch (error) {
      const { code, path, message } = error as NodeJS.ErrnoException;
      const reason = code === 'ENOENT' ? `Installing it takes ${path} on PATH.` : message;
      console.error(`${name} is left out. ${reason}`);
      return true;
    }
  });
}
