import { LRUCache } from 'lru-cache';
import type { Skillbus } from '#client';
import { type ListedSkill, MEBIBYTE, type Reply, type SkillDescription } from '#protocol';
import { WRAPPER } from '#tool-formats';
import { unwrapped } from '../arguments.js';
import { outcomeOf, type ToolOutcome } from '../outcome.js';
import { type CallOptions, type Scope, SkillCaller } from '../skill-caller.js';

interface CachedList {
  /** The `catalog_fingerprint` that the list was read at. */
  revision: string;
  skills: ListedSkill[];
}

/** The memory that all keys share. Sizes are those of the JSON text. */
export class CatalogCache {
  readonly contracts = new LRUCache<string, SkillDescription>({
    maxSize: 8 * MEBIBYTE,
    sizeCalculation: sizeOf,
  });
  readonly lists = new LRUCache<string, CachedList>({
    maxSize: 32 * MEBIBYTE,
    sizeCalculation: sizeOf,
  });
}

/**
 * Serves all conversations of one key. Nothing cached is used until the mesh has answered that key
 * and shown it to be current, so neither a release nor a revoked key has to be announced here.
 */
export class CachingSkillCaller extends SkillCaller {
  constructor(
    client: Skillbus,
    scope: Pick<Scope, 'domain'>,
    onWarning: (message: string) => void,
    private readonly cache: CatalogCache,
    private readonly key: string,
  ) {
    super(client, scope, onWarning);
  }

  /** What one conversation was shown says nothing about the next call. */
  override show(): void {
    return;
  }

  override async describe(name: string): Promise<Reply<SkillDescription>> {
    const reply = await super.describe(name);
    if (reply.ok && !this.isScoped) this.cache.contracts.set(`${this.key} ${name}`, reply.output);
    return reply;
  }

  override async call(name: string, json: string, options: CallOptions): Promise<ToolOutcome> {
    // In these two cases the contract decides what is sent, so only a fresh one will do.
    const needsContract = this.isScoped || unwrapped(json, WRAPPER) !== undefined;
    const cached = needsContract ? undefined : this.cache.contracts.get(`${this.key} ${name}`);
    if (!cached) return super.call(name, json, options);

    const reply = await this.send(name, json, options);
    if (!mayHaveChanged(cached, reply)) return outcomeOf(reply, json, cached);
    const described = await this.describe(name);
    if (described.ok) return outcomeOf(reply, json, described.output);
    return outcomeOf(reply, json, reply.ok ? cached : undefined);
  }

  protected override async fetchList(): Promise<ListedSkill[]> {
    const [key, { catalog_fingerprint: current }] = await Promise.all([
      this.client.request('whoami', {}),
      this.client.request('list', { names: [] }),
    ]);
    // A list is large, so keys with the same rights share one.
    const rights = [key.roles, key.permissions, key.domains, key.calls_in, key.unattended];
    const id = JSON.stringify([rights, this.scope.domain]);
    const cached = this.cache.lists.get(id);
    if (cached?.revision === current) return cached.skills;

    const pages = await this.client.listPages({ ...this.scope, contracts: true });
    const skills = pages.flatMap((page) => page.skills);
    const [revision, ...later] = new Set(pages.map((page) => page.catalog_fingerprint));
    if (revision && later.length === 0) this.cache.lists.set(id, { revision, skills });
    return skills;
  }
}

function mayHaveChanged({ fingerprint }: SkillDescription, reply: Reply): boolean {
  if (!reply.ok && reply.error.code === 'SKILL_NOT_FOUND') return true;
  // A repeat has the fingerprint of the first call, and not that of today's contract.
  if (reply.meta.repeat_of !== undefined) return true;
  return (reply.meta.fingerprint ?? fingerprint) !== fingerprint;
}

function sizeOf(value: object, id: string): number {
  return id.length + JSON.stringify(value).length;
}
