import { type LogLine, type RunOutcome, type RunRequest, traceIdOf } from '#protocol';
import type { Logger } from '#runtime';
import { failure } from '../failure.js';
import { clip, MAX_DIAGNOSIS_BYTES, MAX_LINE_BYTES } from './clip.js';
import { Mask } from './mask.js';
import type { Masks } from './masks.js';

const MAX_KEPT_LOG_BYTES = 4096;
const LINE_OVERHEAD_BYTES = 32;
const LINES_LEFT_OUT: LogLine = {
  level: 'warn',
  message: "Further lines are only in the executor's log.",
};

/** Everything that a runner says about a call leaves through here, masked and bounded. */
export class CallRecord {
  readonly logs: LogLine[] = [];
  private keptBytes = 0;
  private operatorMask?: Mask;

  constructor(
    private readonly request: RunRequest,
    private readonly secrets: string[],
    private readonly masks: Masks,
    private readonly logger: Logger,
  ) {}

  conceal(value: string): void {
    this.secrets.push(value);
    this.operatorMask = undefined;
  }

  log({ level, message }: LogLine): void {
    const line = { level, message: this.forOperators(message, MAX_LINE_BYTES) };
    this.logger[level](this.labels(), '%s', line.message);

    if (this.keptBytes > MAX_KEPT_LOG_BYTES) return;
    this.keptBytes += Buffer.byteLength(line.message) + LINE_OVERHEAD_BYTES;
    this.logs.push(this.keptBytes > MAX_KEPT_LOG_BYTES ? LINES_LEFT_OUT : line);
  }

  /** The outcome as it may leave the executor. */
  close(outcome: RunOutcome, maxOutputBytes: number): RunOutcome {
    if (outcome.status === 'ok') {
      const { secrets } = this;
      const output_json =
        secrets.length > 0 ? new Mask(secrets).json(outcome.output_json) : outcome.output_json;
      if (Buffer.byteLength(output_json) <= maxOutputBytes) return { status: 'ok', output_json };
      const diagnosis = `The output is over ${maxOutputBytes} bytes.`;
      return this.close(failure('output_too_large', 'yes', diagnosis), maxOutputBytes);
    }

    // Other calls may have brought sensitive values since the last line was logged.
    this.operatorMask = undefined;
    // The audit trail keeps the message, so it too is without sensitive values.
    const ownValues = new Mask([...this.secrets, ...this.request.sensitive_values]);
    const message = clip(ownValues.text(outcome.message ?? ''), MAX_LINE_BYTES);
    if (outcome.status === 'declared') return { ...outcome, message: message || undefined };

    const diagnosis =
      outcome.diagnosis && this.forOperators(outcome.diagnosis, MAX_DIAGNOSIS_BYTES);
    this.logger.warn({ ...this.labels(), reason: outcome.reason, diagnosis }, '%s', message);
    return { ...outcome, message, diagnosis };
  }

  private forOperators(text: string, maxBytes: number): string {
    const { skill, sensitive_values } = this.request;
    this.operatorMask ??= this.masks.forOperators(skill.name, [
      ...this.secrets,
      ...sensitive_values,
    ]);
    return clip(this.operatorMask.text(text), maxBytes);
  }

  private labels(): Record<string, string | undefined> {
    const { request_id, traceparent, skill } = this.request;
    const trace_id = traceIdOf(traceparent);
    return { request_id, trace_id, skill: skill.name, version: skill.version };
  }
}
