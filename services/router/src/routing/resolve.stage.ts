import { Injectable } from '@nestjs/common';
import { extendCall, type ParsedCall, type ResolvedCall } from '../call/call.js';
import type { Outcome } from '../call/outcome.js';
import type { Handler, Stage } from '../call/stage.js';
import { SkillDirectory } from '../skills/skill-directory.js';

/** Finds the version that will serve, and tightens the deadline to its contract's. */
@Injectable()
export class Resolve implements Stage<ParsedCall, ResolvedCall> {
  constructor(private readonly directory: SkillDirectory) {}

  async handle(call: ParsedCall, next: Handler<ResolvedCall>): Promise<Outcome> {
    const { key, name, headers, user } = call;
    const resolution = await this.directory.resolve(key, name, {
      range: headers.version,
      fingerprint: headers.fingerprint,
      isNested: call.parent !== undefined,
      // One user, or else one idempotency key, stays on one version for as long as the weight does.
      stickiness: user ?? headers.idempotencyKey ?? call.requestId,
    });
    const { skill } = resolution;
    const ownDeadline = call.receivedAt + (skill.contract.total_timeout_ms ?? Infinity);
    if (ownDeadline < call.deadline)
      extendCall(call, { deadline: ownDeadline, callerSetDeadline: false });
    return await next(extendCall(call, resolution));
  }
}
