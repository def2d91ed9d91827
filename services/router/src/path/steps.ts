import { Injectable } from '@nestjs/common';
import { AuditLog } from '#events';
import type { Degradation, GuardInput } from '#protocol';
import { CallMetrics } from './call-metrics.js';
import { callRecord } from './call-record.js';
import { newCall, type ParsedCall, type ValidCall } from './call.js';
import type { Outcome } from './outcome.js';
import type { Handler } from './stage.js';

/** Calls that the mesh makes on the way to an answer, each through all the stages. */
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

  /** It passes every check that the caller would. */
  callFallback(parent: ValidCall, name: string, fallback: Degradation): Promise<Outcome> {
    const { skill, understudy, input, keyVersion, ...inherited } = parent;
    const { version, fingerprint, ...headers } = parent.headers;
    return this.run({
      ...inherited,
      name,
      headers,
      receivedAt: Date.now(),
      attempts: [],
      parent: { call: parent, role: 'fallback', fallback },
    });
  }

  /** An admin chose the guard, so it runs whatever the caller's permissions are. */
  callGuard(parent: ValidCall, name: string, question: GuardInput): Promise<Outcome> {
    const { requestId, key, user, deadline, hurried } = parent;
    const headers = { traceparent: parent.headers.traceparent };
    return this.run({
      ...newCall({ requestId, name, headers, body: Buffer.from(JSON.stringify(question)) }),
      key: { ...key, permissions: ['*'] },
      user,
      sent: { ...question },
      deadline,
      hurried,
      parent: { call: parent, role: 'guard' },
    });
  }

  private async run(step: ParsedCall): Promise<Outcome> {
    const outcome = await this.serve(step);
    this.metrics.observe(step, outcome);
    // Only the reply's record is waited for. The audit log reports a failure itself.
    this.auditLog.append(callRecord('step', step, outcome)).catch(() => undefined);
    return outcome;
  }
}

/** The call and those that it was made for, from itself outwards. */
export function lineageOf(call: ValidCall): ValidCall[] {
  return call.parent ? [call, ...lineageOf(call.parent.call)] : [call];
}
