import { CredentialMask, Mask, safeSummary } from '#masking';
import {
  type LogLine,
  MEBIBYTE,
  type RunFailure,
  outputTooLarge,
  type RunFailureReason,
  type RunnableSkill,
  type RunOutcome,
  type RunRequest,
  traceIdOf,
} from '#protocol';
import type { Logger } from '../run.js';
import { sensitiveValuesOf } from './sensitive-output.js';
import type { SkillMask, SkillMasks } from './skill-masks.js';

const MAX_LINE_BYTES = 2048;
const MAX_PROGRESS_BYTES = 512;
const MAX_DIAGNOSIS_BYTES = 4096;
const MAX_KEPT_LOG_BYTES = 4096;
const MAX_WAITING_CHARACTERS = MEBIBYTE;
const LINE_OVERHEAD_BYTES = 32;
const LINES_LEFT_OUT: LogLine = {
  level: 'warn',
  message: "Further lines are only in the executor's log.",
};

/** The diagnosis of these quotes nothing that the skill or its upstream produced for a call. */
const WITHOUT_SKILL_TEXT = new Set<RunFailureReason>([
  'overloaded',
  'expired',
  'handed_on',
  'unsafe_input',
  'cannot_start',
  'output_too_large',
  'upstream_refused',
]);

/** The diagnosis of these may be the final output of a process that served other calls too. */
const FROM_SHARED_PROCESS = new Set<RunFailureReason>(['crashed', 'upstream_lost']);

/** These are no fault of the skill. */
const ON_REQUEST = new Set<RunFailureReason>(['cancelled', 'handed_on']);

/** Masks a call's log lines and outcome, and only then shortens them, so that no cut splits a secret. */
export class CallMasker {
  readonly logs: LogLine[] = [];
  private readonly shared: SkillMask;
  /** Only this call's values: masking another call's would show the caller what they are. */
  private ownMask?: Mask;
  private keptBytes = 0;
  /** Lines that cannot be masked until the sensitive fields of the output are known. */
  private waiting?: { lines: LogLine[]; characters: number };
  private knowsAllValues: boolean;

  constructor(
    private readonly request: RunRequest,
    private readonly secrets: string[],
    masks: SkillMasks,
    private readonly logger: Logger,
  ) {
    this.shared = masks.forCall(request, secrets);
    this.knowsAllValues = request.skill.sensitive_output === undefined;
    if (!this.knowsAllValues) this.waiting = { lines: [], characters: 0 };
  }

  readonly addSecret = (value: string): void => {
    this.secrets.push(value);
    this.shared.mask.add([value]);
    this.ownMask?.add([value]);
  };

  /** For the values that a step of this call was given or gave back. */
  addSensitive(values: string[]): void {
    this.shared.mask.add(values);
    this.ownValues().add(values);
  }

  holdsSecret(json: string): boolean {
    return new CredentialMask(this.secrets).json(json) !== json;
  }

  /** Undefined if the output has sensitive fields, whose values are not known before the end. */
  progressMessage(text: string): string | undefined {
    return this.knowsAllValues ? this.ownValues().excerpt(text, MAX_PROGRESS_BYTES) : undefined;
  }

  readonly log = ({ level, message }: LogLine): void => {
    const { waiting } = this;
    if (waiting && waiting.characters + message.length <= MAX_WAITING_CHARACTERS) {
      waiting.characters += message.length + LINE_OVERHEAD_BYTES;
      waiting.lines.push({ level, message });
      return;
    }

    const text = this.knowsAllValues ? message : safeSummary(message);
    const line = { level, message: this.shared.mask.excerpt(text, MAX_LINE_BYTES) };
    this.logger[level](this.labels(), '%s', line.message);

    if (this.keptBytes > MAX_KEPT_LOG_BYTES) return;
    this.keptBytes += Buffer.byteLength(line.message) + LINE_OVERHEAD_BYTES;
    this.logs.push(this.keptBytes > MAX_KEPT_LOG_BYTES ? LINES_LEFT_OUT : line);
  };

  /** The outcome, made safe to send. */
  close(outcome: RunOutcome, maxOutputBytes: number): RunOutcome {
    this.releaseLines(outcome);
    if (outcome.status === 'ok') {
      const { secrets } = this;
      const json = outcome.output_json;
      const output_json = secrets.length > 0 ? new CredentialMask(secrets).json(json) : json;
      const bytes = Buffer.byteLength(output_json);
      if (bytes <= maxOutputBytes) return { ...outcome, output_json };
      return this.close(outputTooLarge(bytes, maxOutputBytes), maxOutputBytes);
    }

    const message = this.ownValues().excerpt(outcome.message ?? '', MAX_LINE_BYTES);
    if (outcome.status === 'declared') return { ...outcome, message: message || undefined };

    const diagnosis = this.diagnosisOf(outcome);
    const logged = this.isMaskable(outcome) ? message : 'The call failed.';
    const level = ON_REQUEST.has(outcome.reason) ? 'info' : 'warn';
    this.logger[level]({ ...this.labels(), reason: outcome.reason, diagnosis }, '%s', logged);
    return { ...outcome, message, diagnosis };
  }

  private ownValues(): Mask {
    return (this.ownMask ??= new Mask([...this.secrets, ...this.request.sensitive_values]));
  }

  private releaseLines(outcome: RunOutcome): void {
    const lines = this.waiting?.lines ?? [];
    this.waiting = undefined;
    const { sensitive_output, digest } = this.request.skill;
    if (lines.length > 0 && outcome.status === 'ok' && sensitive_output !== undefined) {
      const values = sensitiveValuesOf(outcome.output_json, sensitive_output, digest);
      this.shared.mask.add(values ?? []);
      this.knowsAllValues = values !== undefined;
    }
    for (const line of lines) this.log(line);
  }

  private diagnosisOf(failed: RunFailure): string | undefined {
    const { diagnosis } = failed;
    if (!diagnosis) return undefined;
    const text = this.isMaskable(failed) ? diagnosis : safeSummary(diagnosis);
    return this.shared.mask.excerpt(text, MAX_DIAGNOSIS_BYTES);
  }

  private isMaskable({ reason }: RunFailure): boolean {
    if (WITHOUT_SKILL_TEXT.has(reason)) return true;
    return this.knowsAllValues && (this.shared.isComplete || !FROM_SHARED_PROCESS.has(reason));
  }

  private labels(): Record<string, string | undefined> {
    const { request_id, traceparent, skill } = this.request;
    const trace_id = traceIdOf(traceparent);
    return { request_id, trace_id, skill: skill.name, version: skill.version };
  }
}

/** What may be logged of a text that a skill's process wrote outside any call. */
export function maskProcessText(text: string, skill: RunnableSkill, shared: SkillMask): string {
  const isMaskable = shared.isComplete && skill.sensitive_output === undefined;
  return shared.mask.excerpt(isMaskable ? text : safeSummary(text), MAX_DIAGNOSIS_BYTES);
}
