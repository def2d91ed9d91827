import { Controller } from '@nestjs/common';
import {
  type Actor,
  AdminTrail,
  type Author,
  type Entries,
  type EntryKind,
  Operation,
} from '#mesh-state';
import type { OutputOf, ParsedRequest, RestoreResult } from '#protocol';
import { CatalogStore } from '../storage/catalog-store.js';
import { readEntry, type RestorableFile } from './read-entry.js';
import { RECONCILE } from './reconcile.js';

type Options = Omit<ParsedRequest<'restore'>, 'entries'>;

@Controller()
export class RestoreController {
  constructor(
    private readonly store: CatalogStore,
    private readonly trail: AdminTrail,
  ) {}

  /** Each entry can be restored again, so repeating a restore finishes one that was cut short. */
  @Operation('restore')
  async restore(actor: Actor, request: ParsedRequest<'restore'>): Promise<OutputOf<'restore'>> {
    const entries = request.entries.map(readEntry);
    const results: RestoreResult[] = [];
    try {
      for (const entry of entries) {
        const restoring =
          entry.kind === 'file'
            ? this.restoreFile(entry, request)
            : this.restoreEntry(entry, request);
        results.push(await restoring);
      }
      return { results };
    } finally {
      if (!request.dry_run) await this.record(actor, results, request);
    }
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
