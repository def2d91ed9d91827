export type Key = string | number;

/** Counts events by a path of keys. A tree of maps is several times quicker than joining the keys. */
export class CountTree {
  count = 0;
  /** Most nodes have one branch, and a map for each would be most of the cost of counting. */
  private first?: [Key, CountTree];
  private others?: Map<Key, CountTree>;

  of(key: Key): CountTree {
    const known = this.find(key);
    if (known) return known;
    const branch = new CountTree();
    if (this.first) (this.others ??= new Map<Key, CountTree>()).set(key, branch);
    else this.first = [key, branch];
    return branch;
  }

  find(key: Key): CountTree | undefined {
    return this.first?.[0] === key ? this.first[1] : this.others?.get(key);
  }

  entries(): [Key, CountTree][] {
    if (!this.first) return [];
    return this.others ? [this.first, ...this.others] : [this.first];
  }

  total(): number {
    return this.entries().reduce((total, [, branch]) => total + branch.total(), this.count);
  }

  /** Visits each branch at a depth. The path is valid only during the visit. */
  walk(depth: number, visit: (path: Key[], branch: CountTree) => void, path: Key[] = []): void {
    if (path.length === depth) {
      visit(path, this);
      return;
    }
    for (const [key, branch] of this.entries()) {
      path.push(key);
      branch.walk(depth, visit, path);
      path.pop();
    }
  }

  /** A count for a leaf, or else each key followed by its branch. */
  pack(): Packed {
    if (!this.first) return this.count;
    const packed: Packed = [this.first[0], this.first[1].pack()];
    this.others?.forEach((branch, key) => packed.push(key, branch.pack()));
    return packed;
  }

  add(packed: Packed): void {
    if (typeof packed === 'number') {
      this.count += packed;
      return;
    }
    for (let index = 0; index < packed.length; index += 2) {
      this.of(packed[index] as Key).add(packed[index + 1] as Packed);
    }
  }
}

export type Packed = number | (Key | Packed)[];

/** Adds a stored histogram, or several that are joined by commas, to a tally by bucket. */
export function addBuckets(tally: CountTree, buckets: string): CountTree {
  tally.add(JSON.parse(`[${buckets}]`) as number[]);
  return tally;
}
