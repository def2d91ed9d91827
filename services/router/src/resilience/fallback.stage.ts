import { Injectable } from '@nestjs/common';
import type { Fallback as Declared } from '#contract';
import type { Degradation } from '#protocol';
import { OutputAttachments } from '../attachments/output-attachments.js';
import { callChainOf, isWrite, timeLeft, type ValidCall } from '../call/call.js';
import type { Failed, Outcome } from '../call/outcome.js';
import type { Handler, Stage } from '../call/stage.js';
import { Payload } from '../payload.js';
import { validateOutput } from '../validation/validate-output.stage.js';
import { LastGoodResults } from './last-good-results.js';

/** The share of a read's time that is kept for a fallback skill. */
const SHARE_FOR_FALLBACK_SKILL = 1 / 3;

/** When the skill fails, tries what its contract names in its place, and marks the answer degraded. */
@Injectable()
export class Fallback implements Stage<ValidCall> {
  constructor(
    private readonly lastGood: LastGoodResults,
    private readonly attachments: OutputAttachments,
  ) {}

  handle(call: ValidCall, next: Handler<ValidCall>): Promise<Outcome> {
    return call.skill.contract.fallback.length === 0 ? next(call) : this.withFallbacks(call, next);
  }

  private async withFallbacks(call: ValidCall, next: Handler<ValidCall>): Promise<Outcome> {
    const outcome = await next(leavingTimeForFallback(call));
    if (outcome.ok && !outcome.fallback) this.lastGood.keep(call, outcome);
    if (outcome.ok || !mayFallBack(call, outcome)) return outcome;

    for (const fallback of call.skill.contract.fallback) {
      const substitute = await this.attempt(fallback, call, outcome);
      if (!substitute) continue;
      const checked = validateOutput(await this.attachments.check(substitute, call), call.skill);
      // Once a write's fallback may have run, nothing else can be tried.
      if (checked.ok || (isWrite(call) && checked.ran !== 'no')) return checked;
    }
    return outcome;
  }

  private async attempt(
    declared: Declared,
    call: ValidCall,
    { error }: Failed,
  ): Promise<Outcome | undefined> {
    const fallback: Degradation = {
      kind: declared.kind,
      reason: error.code,
      message: error.message,
    };
    if (declared.kind === 'skill') {
      fallback.skill = declared.skill;
      // Publication refuses cycles, but two that race can each miss the other's half.
      if (callChainOf(call).some(({ name }) => name === declared.skill)) return undefined;
      const outcome = await callFallbackSkill(call, declared.skill, fallback);
      const marked = { ...outcome, fallback, servedBy: undefined };
      if (!marked.ok) return marked;
      return { ...marked, source: 'fallback', sensitiveValues: [...call.mask.values] };
    }
    if (isWrite(call)) return undefined;

    const result =
      declared.kind === 'value'
        ? { output: declared.value }
        : await this.lastGood.find(call, declared.max_age_ms);
    if (!result) return undefined;
    return {
      ok: true,
      source: 'fallback',
      fallback,
      ...result,
      output: new Payload(result.output),
    };
  }
}

/** The fallback skill gets the same input, and passes every check that a direct call would. */
function callFallbackSkill(call: ValidCall, name: string, fallback: Degradation): Promise<Outcome> {
  const { skill, liveVersion, input, keyVersion, run, undo, ...inherited } = call;
  const { version, fingerprint, ...headers } = call.headers;
  const parent = { call, role: 'fallback', fallback } as const;
  const receivedAt = Date.now();
  return call.runNested({ ...inherited, name, headers, parent, receivedAt, attempts: [] });
}

function mayFallBack(call: ValidCall, failed: Failed): boolean {
  return failed.remedy !== 'none' && (!isWrite(call) || failed.ran === 'no');
}

/** Only for reads: a write that is cut short has an unknown outcome, and cannot fall back. */
function leavingTimeForFallback(call: ValidCall): ValidCall {
  const needsTime = call.skill.contract.fallback.some(({ kind }) => kind === 'skill');
  if (!needsTime || isWrite(call) || call.deadline === Infinity) return call;
  return { ...call, deadline: call.deadline - timeLeft(call) * SHARE_FOR_FALLBACK_SKILL };
}
