import { Controller } from '@nestjs/common';
import { type Actor, Catalog, mayPublishTo, Operation, requirePermissionsFor } from '#mesh-state';
import {
  type CallRecord,
  type ErrorBody,
  fateOf,
  type ParsedRequest,
  type Replay,
  SkillbusError,
} from '#protocol';
import { Broker } from '#service-kit';
import { NOT_AN_ATTACHMENT } from '../attachments/messages.js';
import { maskedAttempts, maskedError, maskedOutput } from '../call/masked.js';
import { codeOf } from '../call/outcome.js';
import { CallPath } from '../path/call-path.js';
import { Payload } from '../payload.js';
import { SkillDirectory } from '../skills/skill-directory.js';
import type { Skill } from '../skills/skill.js';
import { compareAnswers, withHashesAsIds } from './compare-answers.js';

/** These are due to the operator's key or timing, and say nothing about the version. */
const NOT_RUN = new Set(['FORBIDDEN', 'APPROVAL_REQUIRED', 'SKILL_DISABLED', 'RATE_LIMITED']);

/** Makes an audited call again, for its caller and user, on the version that an operator names. */
@Controller()
export class ReplayController {
  constructor(
    private readonly broker: Broker,
    private readonly catalog: Catalog,
    private readonly directory: SkillDirectory,
    private readonly path: CallPath,
  ) {}

  @Operation('replay')
  async replay(actor: Actor, request: ParsedRequest<'replay'>): Promise<Replay> {
    const record = await this.findRecord(actor, request.request_id);
    const { request_id, skill: name, version, outcome = '', error, duration_ms } = record;
    const about = { request_id, skill: name, before: { version, outcome, error, duration_ms } };
    const skipped = (reason: string): Replay => {
      return { ...about, verdict: 'skipped', reason, differences: [] };
    };

    const { skill } = await this.directory.resolve(actor.key, name, { range: request.version });
    requirePermissionsFor(skill.contract, actor.key);
    const reason = whyNotReplayable(record, skill, request.allow_write);
    if (reason) return skipped(reason);

    const { caller, user, input = null } = record;
    const replay = { skill, sent: new Payload(input), user, replayOf: { request_id, caller } };
    const { call, outcome: result } = await this.path.replay(actor, replay);
    if (!result.ok && NOT_RUN.has(result.error.code)) return skipped(result.error.message);
    if (!result.ok && lacksAttachment(result.error))
      return skipped('An attachment of its input is gone.');

    const after = {
      version: skill.contract.version,
      outcome: codeOf(result),
      error: result.ok ? undefined : maskedError(call, result),
      duration_ms: Date.now() - call.receivedAt,
    };
    // Both sides are masked by both contracts: nothing sensitive shows, and no mask is a difference.
    const servedBy = this.directory.find(name, version ?? '');
    const [is, was] = [result.ok ? result.output.value : undefined, record.output].map((output) =>
      output === undefined
        ? undefined
        : maskedOutput(call, { ok: true, source: 'live', output: new Payload(output), servedBy }),
    );
    const comparison = compareAnswers(
      { ...record, output: withHashesAsIds(was, record.attachments) },
      { error: after.error, output: withHashesAsIds(is, result.ok ? result.attachments : []) },
      request.ignore,
    );
    const hasNothingToCompare = was === undefined || record.fallback !== undefined;
    const shown = {
      output: hasNothingToCompare ? is : undefined,
      diagnosis: result.ok ? undefined : maskedAttempts(call.mask, call.attempts).at(-1)?.diagnosis,
    };
    return { ...about, after: { ...after, ...shown }, ...comparison };
  }

  /** Another domain's call takes the same path as an invented one, so nothing tells them apart. */
  private async findRecord({ key }: Actor, request_id: string): Promise<CallRecord> {
    const record = await this.broker.ask('mesh.audit.reply', { request_id });
    if (record && mayPublishTo(key, this.catalog.release(record.skill)?.domain ?? '')) {
      return record;
    }
    throw SkillbusError.of(
      'NOT_FOUND',
      "No call to a skill of this key's domains was answered under that request id. " +
        'Take one from the audit trail.',
    );
  }
}

function lacksAttachment({ code, details = [] }: ErrorBody): boolean {
  return code === 'INVALID_INPUT' && details.some(({ message }) => message === NOT_AN_ATTACHMENT);
}

function whyNotReplayable(
  record: CallRecord,
  { contract }: Skill,
  allowWrite: boolean,
): string | undefined {
  if (contract.mode === 'job') return 'It is a job, which may take longer than a replay can wait.';
  if (fateOf(record.error) === 'refused') return `It was refused, with ${record.outcome ?? ''}.`;
  if (record.input_redacted) return 'Its input has sensitive fields, which were not recorded.';
  if (record.input === undefined) return 'Its input was not recorded.';
  if (record.effect === 'read' && contract.effect === 'read') return undefined;
  if (record.repeat_of !== undefined) return `It only repeated the outcome of ${record.repeat_of}.`;
  return allowWrite ? undefined : 'It is a write, and would take effect again.';
}
