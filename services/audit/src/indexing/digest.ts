import { type Observation, observationOf } from '../incidents/observation.js';
import { count } from '../statistics/note-counts.js';
import { Tally } from '../statistics/tally.js';
import { TermList } from '../terms/term-list.js';
import type { Entry } from './read-batch.js';

export type Row = Omit<Entry, 'record'>;

/**
 * All that the database needs of some records. It takes each as it is parsed and lets go of it:
 * records that lived through a commit would cost more to collect than to index.
 */
export class Digest {
  readonly rows: Row[] = [];
  readonly terms = new TermList();
  readonly tally = new Tally();
  readonly observations: Observation[] = [];

  add({ record, at, body, requestKey, idKey }: Entry): void {
    this.rows.push({ at, body, requestKey, idKey });
    this.terms.add(record);
    count(this.tally, record, at);
    const observation = observationOf(record, at);
    if (observation) this.observations.push(observation);
  }
}
