import { Controller } from '@nestjs/common';
import {
  AccountStore,
  type Actor,
  AdminTrail,
  type Author,
  type Entries,
  type EntryKind,
  MeshKey,
  Operation,
} from '#mesh-state';
import type { OutputOf, ParsedRequest, RestoreResult } from '#protocol';
import { CatalogStore } from '../storage/catalog-store.js';
import { readEntry, type RestorableAccount, type RestorableFile } from './read-entry.js';
import { RECONCILE } from './reconcile.js';

type Options = Omit<ParsedRequest<'restore'>, 'entries'>;

@Controller()
export class RestoreController {
  constructor(
    private readonly store: CatalogStore,
    private readonly accounts: AccountStore,
    private readonly meshKey: MeshKey,
    private readonly trail: AdminTrail,
  ) {}

  /** Each entry can be restored again, so repeating a restore finishes one that was cut short. */
  @Operation('restore')
  async restore(actor: Actor, request: ParsedRequest<'restore'>): Promise<OutputOf<'restore'>> {
    const entries = request.entries.map(readEntry);
    const results: RestoreResult[] = [];
    try {
      for (const entry of entries) {
        results.push(await this.restoreOne(entry, request));
      }
      return { results };
    } finally {
      if (!request.dry_run) await this.record(actor, results, request);
    }
  }

  private restoreOne(
    entry: ReturnType<typeof readEntry>,
    options: Options,
  ): Promise<RestoreResult> {
    if (entry.kind === 'file') return this.restoreFile(entry, options);
    if (entry.kind === 'account') return this.restoreAccount(entry, options);
    const sealed = entry.kind === 'connection' ? entry.value.sealed_secret : undefined;
    const reason = sealed && this.whyCannotOpen(sealed);
    if (reason)
      return Promise.resolve({ kind: entry.kind, id: entry.id, outcome: 'conflict', reason });
    return this.restoreEntry(entry, options);
  }

  /** The mesh's own tokens are newer than a backup's, and a user who disconnected stays so. */
  private async restoreAccount(
    { kind, id, sealed }: RestorableAccount,
    { dry_run }: Options,
  ): Promise<RestoreResult> {
    const saved = this.meshKey.id === undefined ? undefined : this.accounts.open(id, sealed);
    if (!saved) {
      return {
        kind,
        id,
        outcome: 'conflict',
        reason: this.whyCannotOpen(sealed) ?? 'it is damaged',
      };
    }
    const current = await this.accounts.read(id);
    if (current.revision === 0) {
      const isCreated = dry_run || (await this.accounts.write(current, saved));
      return { kind, id, outcome: isCreated ? 'created' : 'unchanged' };
    }
    if (current.account) return { kind, id, outcome: 'unchanged' };
    return { kind, id, outcome: 'kept', reason: 'it has been disconnected since' };
  }

  private whyCannotOpen(sealed: string): string | undefined {
    const id = MeshKey.idOf(sealed);
    if (id === this.meshKey.id) return undefined;
    return `it is encrypted with the key ${id}. Start the mesh with that as SKILLBUS_MESH_KEY`;
  }

  private async restoreFile(
    { kind, id, value }: RestorableFile,
    { dry_run }: Options,
  ): Promise<RestoreResult> {
    if (await this.store.hasFile(id)) return { kind, id, outcome: 'unchanged' };
    if (!dry_run) await this.store.putFile(id, value);
    return { kind, id, outcome: 'created' };
  }

  private async restoreEntry<Kind extends EntryKind>(
    { kind, id, value }: { kind: Kind; id: string; value: Entries[Kind] },
    { dry_run, overwrite }: Options,
  ): Promise<RestoreResult> {
    const reconcile = (current?: Entries[Kind]) => RECONCILE[kind](value, current, overwrite);
    const before = dry_run
      ? await this.store.read(kind, id)
      : (await this.store.change(kind, id, (current) => reconcile(current).entry)).before;
    const { entry, ...result } = reconcile(before);
    return { kind, id, ...result };
  }

  private record(author: Author, results: RestoreResult[], { overwrite }: Options): Promise<void> {
    const byOutcome: Record<string, string[]> = {};
    for (const { kind, id, outcome } of results) {
      if (outcome !== 'unchanged') (byOutcome[outcome] ??= []).push(`${kind} ${id}`);
    }
    const details = { entries: results.length, overwrite, ...byOutcome };
    return this.trail.record(author, { action: 'restore', details });
  }
}
