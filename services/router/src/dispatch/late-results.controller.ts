import { Controller } from '@nestjs/common';
import { Mask } from '#masking';
import { AuditLog } from '#mesh-state';
import { type LateResult, SkillbusError } from '#protocol';
import { Internal } from '#service-kit';
import { OutputAttachments } from '../attachments/output-attachments.js';
import { maskedAttempts } from '../call/masked.js';
import { codeOf, type Outcome, verdictOf } from '../call/outcome.js';
import { ClaimStore } from '../idempotency/claim-store.js';
import { afterLateResult, isRunning } from '../idempotency/claim.js';
import { addOutcome } from '../recording/call-record.js';
import { RouterConfig } from '../router.config.js';
import { SkillDirectory } from '../skills/skill-directory.js';
import { validateOutput } from '../validation/validate-output.stage.js';
import { readRunResult } from './run-result.js';
import type { WriteContext } from './write-context.js';

/** Stores the true outcome of a write that ended after its caller was answered or its router died. */
@Controller()
export class LateResultsController {
  constructor(
    private readonly directory: SkillDirectory,
    private readonly claims: ClaimStore,
    private readonly auditLog: AuditLog,
    private readonly attachments: OutputAttachments,
    private readonly config: RouterConfig,
  ) {}

  /** The executor keeps reporting until this succeeds. */
  @Internal('mesh.late')
  async accept(late: LateResult, domain: string): Promise<null> {
    const { result, sensitive_values } = late;
    const context = JSON.parse(late.ticket) as WriteContext;
    const skills = context.versions.flatMap(
      ({ name, version }) => this.directory.find(name, version) ?? [],
    );
    const [ran] = skills;
    if (!ran || skills.length < context.versions.length) {
      throw SkillbusError.of('SKILL_NOT_FOUND', 'This router has no contract to check it against.');
    }

    if (ran.contract.domain !== domain || context.record.skill !== skills.at(-1)?.contract.name) {
      throw SkillbusError.of('FORBIDDEN', "An executor reports only on its own domain's skills.");
    }

    const read = readRunResult(result, ran, this.config.maxPayloadBytes);
    const use = context.attachments;
    const reported = use ? await this.attachments.checkFor(use, read, ran) : read;
    const outcome = skills.reduce(validateOutput, { ...reported, fallback: context.fallback });
    const wasFreed = await this.updateClaim(context, outcome);
    // An attempt that did not run settles the whole call only if it freed the key.
    const isConclusive = outcome.ok || outcome.ran !== 'no' || wasFreed;

    const duration_ms = Date.now() - context.received_at;
    const attempt = {
      version: ran.contract.version,
      outcome: codeOf(outcome),
      verdict: verdictOf(outcome) ?? 'excused',
      duration_ms,
      diagnosis: outcome.ok ? undefined : outcome.diagnosis,
      logs: result.logs,
    };
    const mask = new Mask(sensitive_values);
    const record = { ...context.record, outcome: 'OUTCOME_UNKNOWN', duration_ms, payloads: {} };
    if (isConclusive) {
      // The version that ran may mark fields that the one it replaces does not.
      addOutcome(record, { mask, skill: skills.at(-1) }, { ...outcome, servedBy: ran });
    }
    await this.auditLog.append({ ...record, attempts: maskedAttempts(mask, [attempt]) });
    return null;
  }

  private async updateClaim(
    { claim, holder, attempt, record }: WriteContext,
    outcome: Outcome,
  ): Promise<boolean> {
    if (claim === undefined) return false;
    const after = await this.claims.update(claim, holder ?? record.request_id, (current) =>
      afterLateResult(current, attempt, outcome),
    );
    if (after && isRunning(after, Date.now())) {
      throw SkillbusError.of('UNAVAILABLE', 'Its router has not finished with this write.');
    }
    return after === null;
  }
}
