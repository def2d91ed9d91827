import { type Observation, observationOf } from '../incidents/observation.js';
import { beginningOf } from '../sealing/erasure-marks.js';
import { factsOf, ownerOf, publicCallerOf } from '../sealing/facts.js';
import type { Keyring, Owned } from '../sealing/keyring.js';
import { CountTree } from '../statistics/count-tree.js';
import { countRecord } from '../statistics/queue-counts.js';
import { sealedTermHasher } from '../terms/personal-terms.js';
import { TermList } from '../terms/term-list.js';
import type { ParsedRecord } from './read-batch.js';

export interface Row extends Omit<ParsedRecord, 'record'>, Owned {
  /** The JSON of its bare facts. */
  facts: string;
}

/**
 * What the database needs of some records. The parsed records themselves are not kept: collecting
 * objects that survive a commit would cost more than indexing them.
 */
export class PreparedRecords {
  readonly rows: Row[] = [];
  readonly terms = new TermList();
  readonly tally = new CountTree();
  readonly observations: Observation[] = [];

  constructor(readonly keyring: Keyring) {}

  add({ record, at, body, requestKey, idKey }: ParsedRecord): void {
    const [owner, facts, began] = [ownerOf(record), factsOf(record), beginningOf(record, at)];
    this.rows.push({ at, body, requestKey, idKey, owner, facts, began });
    const caller = publicCallerOf(record);
    this.terms.add(record, sealedTermHasher(this.keyring, caller));
    countRecord(this.tally, caller === record.caller ? record : { ...record, caller }, at);
    const observation = observationOf(record, at);
    if (observation) this.observations.push(observation);
  }
}
