import { Injectable } from '@nestjs/common';
import { AuditLog } from '#events';
import type { Degradation } from '#protocol';
import { CallMetrics } from './call-metrics.js';
import { callRecord } from './call-record.js';
import type { ParsedCall, ValidCall } from './call.js';
import type { Outcome } from './outcome.js';
import type { Handler } from './stage.js';

/** Calls that the mesh makes on the way to an answer. They pass every check that the caller would. */
@Injectable()
export class Steps {
  private serve!: Handler<ParsedCall>;

  constructor(
    private readonly auditLog: AuditLog,
    private readonly metrics: CallMetrics,
  ) {}

  enterAt(serve: Handler<ParsedCall>): void {
    this.serve = serve;
  }

  async callFallback(parent: ValidCall, name: string, fallback: Degradation): Promise<Outcome> {
    const { skill, understudy, input, keyVersion, ...inherited } = parent;
    const { version, fingerprint, ...headers } = parent.headers;
    const step: ParsedCall = {
      ...inherited,
      name,
      headers,
      receivedAt: Date.now(),
      attempts: [],
      parent: { call: parent, fallback },
    };
    const outcome = await this.serve(step);
    this.metrics.observe(step, outcome);
    // Only the reply's record is waited for. The audit log reports a failure itself.
    this.auditLog.append(callRecord('step', step, outcome)).catch(() => undefined);
    return outcome;
  }
}

/** The call and those that it stands in for, from itself outwards. */
export function lineageOf(call: ValidCall): ValidCall[] {
  return call.parent ? [call, ...lineageOf(call.parent.call)] : [call];
}
