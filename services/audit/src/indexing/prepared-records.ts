import { type Observation, observationOf } from '../incidents/observation.js';
import { CountTree } from '../statistics/count-tree.js';
import { countRecord } from '../statistics/queue-counts.js';
import { TermList } from '../terms/term-list.js';
import type { ParsedRecord } from './read-batch.js';

export type Row = Omit<ParsedRecord, 'record'>;

/**
 * What the database needs of some records. The parsed records themselves are not kept: collecting
 * objects that survive a commit would cost more than indexing them.
 */
export class PreparedRecords {
  readonly rows: Row[] = [];
  readonly terms = new TermList();
  readonly tally = new CountTree();
  readonly observations: Observation[] = [];

  add({ record, at, body, requestKey, idKey }: ParsedRecord): void {
    this.rows.push({ at, body, requestKey, idKey });
    this.terms.add(record);
    countRecord(this.tally, record, at);
    const observation = observationOf(record, at);
    if (observation) this.observations.push(observation);
  }
}
