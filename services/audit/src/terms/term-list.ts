import type { AuditRecord } from '#protocol';
import { forEachTerm, hashOf, MOST_TERMS } from './terms.js';

/** The term hashes of a growing list of records: `MOST_TERMS` for each, filled up with zeros. */
export class TermList {
  private hashes = new Int32Array(64 * MOST_TERMS);
  private length = 0;

  add(record: AuditRecord): void {
    let next = this.length;
    this.length += MOST_TERMS;
    if (this.length > this.hashes.length) {
      const larger = new Int32Array(2 * this.hashes.length);
      larger.set(this.hashes);
      this.hashes = larger;
    }
    forEachTerm(record, (field, value) => {
      if (value !== undefined) this.hashes[next++] = hashOf(field, value);
    });
  }

  of(index: number): Int32Array {
    return this.hashes.subarray(index * MOST_TERMS, (index + 1) * MOST_TERMS);
  }
}
