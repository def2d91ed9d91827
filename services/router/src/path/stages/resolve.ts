import { Injectable } from '@nestjs/common';
import { SkillDirectory } from '../../skills/skill-directory.js';
import { learn, type ParsedCall, type ResolvedCall } from '../call.js';
import type { Outcome } from '../outcome.js';
import type { Handler, Stage } from '../stage.js';

/** Finds the version that will serve, and tightens the deadline to its contract's. */
@Injectable()
export class Resolve implements Stage<ParsedCall, ResolvedCall> {
  constructor(private readonly directory: SkillDirectory) {}

  async handle(call: ParsedCall, next: Handler<ResolvedCall>): Promise<Outcome> {
    const skill = await this.directory.find(call.key, call.name, call.headers.version);
    const ownDeadline = call.receivedAt + (skill.contract.total_timeout_ms ?? Infinity);
    if (ownDeadline < call.deadline) learn(call, { deadline: ownDeadline, hurried: false });
    return next(learn(call, { skill }));
  }
}
