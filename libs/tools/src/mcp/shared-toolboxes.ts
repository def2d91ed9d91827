import { LRUCache } from 'lru-cache';
import type { Skillbus } from '#client';
import { Toolbox, type ToolMode } from '../toolbox.js';
import { CachingSkillCaller, CatalogCache } from './caching-skill-caller.js';

export interface SharedToolbox {
  client: Skillbus;
  toolbox: Toolbox;
}

/** For a server with no sessions: a toolbox for each key and setting, which its requests share. */
export class SharedToolboxes {
  private readonly cache = new CatalogCache();
  private readonly toolboxes = new LRUCache<string, SharedToolbox>({ max: 1000 });

  constructor(
    private readonly clientFor: (key: string) => Skillbus,
    private readonly onWarning: (message: string) => void,
  ) {}

  for(key: string, mode: ToolMode, domain?: string): SharedToolbox {
    const id = JSON.stringify([key, mode, domain]);
    let shared = this.toolboxes.get(id);
    if (!shared) {
      const client = this.clientFor(key);
      const skills = new CachingSkillCaller(client, { domain }, this.onWarning, this.cache, key);
      shared = { client, toolbox: new Toolbox(client, { mode, uploads: { folders: [] } }, skills) };
      this.toolboxes.set(id, shared);
    }
    return shared;
  }
}
