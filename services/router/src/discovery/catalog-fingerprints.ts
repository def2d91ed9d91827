import { Injectable } from '@nestjs/common';
import type { Contract } from '#contract';
import { Catalog, ChangedSkills, maySee } from '#mesh-state';
import type { KeyInfo } from '#protocol';
import { sha256 } from '#service-kit';
import { summaryOf } from './description.js';

const FINGERPRINT_LENGTH = 16;

/** The skills that are seen by the same keys. */
interface VisibilityGroup extends Pick<Contract, 'domain' | 'permissions' | 'internal'> {
  id: string;
  /** The sum of their hashes, so that one skill can change without the others being read. */
  sum: bigint;
}

/** A short hash of the skills that a key sees, which changes only when they do. */
@Injectable()
export class CatalogFingerprints {
  private readonly groups = new Map<string, VisibilityGroup>();
  private readonly counted = new Map<string, { group: VisibilityGroup; hash: bigint }>();
  private readonly changed: ChangedSkills;

  constructor(private readonly catalog: Catalog) {
    this.changed = new ChangedSkills(catalog);
  }

  for(key: KeyInfo): string {
    for (const name of this.changed.take()) {
      this.subtract(name);
      this.add(name);
    }
    let sum = 0n;
    for (const group of this.groups.values()) {
      if (maySee(key, group)) sum += group.sum;
    }
    return sha256(sum.toString(16)).slice(0, FINGERPRINT_LENGTH);
  }

  private add(name: string): void {
    const served = this.catalog.offered(name);
    if (!served) return;
    const { domain, permissions, internal } = served.contract;
    const id = JSON.stringify([domain, permissions, internal]);
    const group = this.groups.get(id) ?? { id, domain, permissions, internal, sum: 0n };
    // In `skillbus dev` an edit keeps the version, and only the digest covers the whole contract.
    const shown = [summaryOf(this.catalog, served), served.digest];
    const hash = BigInt(`0x${sha256(JSON.stringify(shown))}`);
    group.sum += hash;
    this.groups.set(id, group);
    this.counted.set(name, { group, hash });
  }

  private subtract(name: string): void {
    const counted = this.counted.get(name);
    if (!counted) return;
    const { group, hash } = counted;
    this.counted.delete(name);
    group.sum -= hash;
    if (group.sum === 0n) this.groups.delete(group.id);
  }
}
