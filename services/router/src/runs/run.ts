import { Mask, MASKED } from '#masking';
import { MEBIBYTE } from '#protocol';
import { coalesce } from '#service-kit';
import {
  isFinished,
  isJobRecord,
  type JobRecord,
  type RunRecord,
  type StepRecord,
} from './run-record.js';

/** With its input, a record must fit in one message of the broker. */
const MAX_STEPS_BYTES = 4 * MEBIBYTE;

export type StepResult = Partial<StepRecord> & Pick<StepRecord, 'state'>;

/** This router may not go on with a run. Whatever was saved stands, and another drive can resume it. */
export class RunInterrupted extends Error {
  override readonly name = 'RunInterrupted';

  /** `lost`: somebody else has changed the record. `unsaved`: the broker did not answer. */
  constructor(readonly reason: 'lost' | 'unsaved' | 'stopping') {
    super(`The run was interrupted: ${reason}.`);
  }
}

/** A run that this router is working on. Changes to `record` last only once they are saved. */
export class Run<Record extends RunRecord = RunRecord> {
  /** Steps that run together share their saves. */
  readonly save = coalesce(() => this.write());
  private readonly steps: Map<string, StepRecord>;
  /** The size of its finished steps. */
  bytes: number;
  private secrets?: { all: Mask; given: Mask; count: number };

  /** `store` throws `RunInterrupted`. Without it, the run lives in memory only. */
  constructor(
    readonly record: Record,
    private readonly store?: () => Promise<void>,
  ) {
    this.steps = new Map(record.steps.map((step) => [step.id, step]));
    this.bytes = record.steps.filter(isFinished).reduce((sum, step) => sum + bytesOf(step), 0);
  }

  get isStored(): boolean {
    return this.store !== undefined;
  }

  get hasBegun(): boolean {
    return this.record.has_begun === true;
  }

  isJob(): this is Run<JobRecord> {
    return isJobRecord(this.record);
  }

  /** Keeps a call's mask with the record, but for the values that a resumed call is given again. */
  shareMask(mask: Mask, given: Iterable<string>): void {
    this.secrets = { all: mask, given: new Mask(given), count: -1 };
    mask.add(this.record.hidden);
  }

  step(id: string): StepRecord | undefined {
    return this.steps.get(id);
  }

  begin(step: Pick<StepRecord, 'id' | 'kind' | 'skill'>): StepRecord {
    const record: StepRecord = { ...step, state: 'waiting', started_at: Date.now() };
    this.record.has_begun = true;
    this.steps.set(step.id, record);
    this.record.steps.push(record);
    return record;
  }

  /** False if the record has no room for the step's output, which is then dropped. */
  finish(step: StepRecord, result: StepResult): boolean {
    Object.assign(step, result, { ended_at: Date.now(), wait: undefined, settlement: undefined });
    const bytes = bytesOf(step);
    const hasRoom = this.bytes + bytes + (this.secrets?.all.characters ?? 0) <= MAX_STEPS_BYTES;
    if (!hasRoom) step.output = undefined;
    this.bytes += hasRoom ? bytes : bytesOf(step);
    return hasRoom;
  }

  dropOutput(step: StepRecord): void {
    this.bytes -= bytesOf(step);
    step.output = undefined;
    this.bytes += bytesOf(step);
  }

  /** Replaces the stored record with an empty one, which expires at once. */
  discard(): Promise<void> {
    this.secrets = undefined;
    Object.assign(this.record, newRunRecord(this.record.id), { has_begun: undefined });
    return this.save();
  }

  private async write(): Promise<void> {
    if (!this.store) return;
    const { secrets } = this;
    if (secrets && secrets.count !== secrets.all.values.size) {
      const { all, given } = secrets;
      const learnt = [...all.values].filter((value) => !given.values.has(value));
      const pieces = learnt.flatMap((value) => given.text(value).split(MASKED));
      this.record.hidden = [...new Set(pieces)].filter(Boolean);
      secrets.count = all.values.size;
    }
    await this.store();
  }
}

export function newRunRecord(id: string, approval?: RunRecord['approval']): RunRecord {
  return { id, steps: [], hidden: [], approval };
}

function bytesOf(step: StepRecord): number {
  return Buffer.byteLength(JSON.stringify(step));
}
