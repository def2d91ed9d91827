import type { Json } from '#json';
import {
  type EventAnswer,
  type JobProgress,
  MAX_CHECKPOINT_BYTES,
  type Reply,
  SkillbusError,
  unwrap,
} from '#protocol';
import type { CallMasker } from '../masking/call-masker.js';
import type { Attempt } from './attempt.js';
import type { NewEvent } from './event-queue.js';

/** What a runner can have the router do. A refusal or a failed step is a `SkillbusError`. */
export class AttemptContext {
  constructor(
    private readonly attempt: Attempt,
    private readonly masker: CallMasker,
  ) {}

  progress({ fraction, message }: JobProgress): void {
    if (!this.attempt.request.job) return;
    this.attempt.reportProgress({
      fraction: Math.min(1, Math.max(0, fraction)),
      message: message === undefined ? undefined : this.masker.progressMessage(message),
    });
  }

  /** Resolves once it is stored. `AttemptEvent` says what `resumable` means. */
  async checkpoint(json: string, resumable?: true): Promise<void> {
    if (!this.attempt.request.job) return;
    if (Buffer.byteLength(json) > MAX_CHECKPOINT_BYTES) {
      const message = `The checkpoint is over the limit of ${MAX_CHECKPOINT_BYTES} bytes.`;
      throw SkillbusError.of('TOO_LARGE', message);
    }
    this.refuseSecrets(json, 'The checkpoint');
    await this.ask({ kind: 'checkpoint', json, resumable });
  }

  /** Gives the step's output. */
  async invoke(skill: string, input_json: string): Promise<Json> {
    this.refuseSecrets(JSON.stringify(skill), "The skill's name");
    this.refuseSecrets(input_json, `The input for "${skill}"`);
    const answer = await this.ask({ kind: 'invoke', skill, input_json });
    this.masker.addSensitive(answer.sensitive_values ?? []);
    return unwrap(JSON.parse(answer.reply_json ?? '') as Reply);
  }

  private async ask(event: NewEvent): Promise<EventAnswer> {
    const answer = await this.attempt.ask(event);
    if (answer) return answer;
    throw SkillbusError.of('OUTCOME_UNKNOWN', 'The attempt ended before an answer came.');
  }

  /** Masking would be no cure: the job would go on with data that was changed without notice. */
  private refuseSecrets(json: string, subject: string): void {
    if (!this.masker.holdsSecret(json)) return;
    const message = `${subject} holds one of the skill's secrets, which the mesh must not store. Leave it out.`;
    throw SkillbusError.of('BAD_REQUEST', message);
  }
}
