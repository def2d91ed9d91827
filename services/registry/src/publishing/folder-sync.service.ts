import { Injectable } from '@nestjs/common';
import { Catalog, Holders, versionId } from '#catalog';
import { type CarriedLine, SkillbusError } from '#protocol';
import { CatalogStore } from '../catalog-store.js';
import { RegistryConfig } from '../registry.config.js';

/** What the registry tells executors about their folders, beyond publishing them. */
@Injectable()
export class FolderSyncService {
  constructor(
    private readonly catalog: Catalog,
    private readonly holders: Holders,
    private readonly store: CatalogStore,
    private readonly config: RegistryConfig,
  ) {}

  async wouldDisplace({ name, line: major, sound, unsound }: CarriedLine): Promise<boolean> {
    await this.catalog.confirm();
    const release = this.catalog.release(name);
    const line = release?.lines[major ?? release.default_line ?? -1];
    const candidates = line ? this.holders.candidatesIn(name, line) : [];
    if (candidates.some(({ digest }) => sound.includes(digest))) return false;

    const others = candidates.filter(({ digest }) => !unsound.includes(digest));
    return (await this.holders.highestOnStable(others)) !== undefined;
  }

  /** Forgets the skills that came from the folder and have left it. Returns their names. */
  async prune(keep: string[]): Promise<string[]> {
    if (!this.config.devMode) {
      throw SkillbusError.of('FORBIDDEN', 'Only skillbus dev forgets skills. Retire it instead.');
    }
    await this.catalog.confirm();
    const pruned: string[] = [];
    for (const { name, lines } of [...this.catalog.releases()]) {
      const versions = Object.values(lines).flatMap((line) => line.versions);
      const isFromFolder = (version: string): boolean =>
        this.catalog.version(name, version)?.from_folder === true;
      if (keep.includes(name) || versions.length === 0 || !versions.every(isFromFolder)) continue;

      await this.store.remove('release', name);
      const retired = Object.values(lines).flatMap((line) => line.retired);
      for (const version of [...versions, ...retired]) {
        await this.store.remove('version', versionId(name, version));
      }
      pruned.push(name);
    }
    return pruned;
  }
}
