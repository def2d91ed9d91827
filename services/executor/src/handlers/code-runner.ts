import { Injectable } from '@nestjs/common';
import type { RunCheck, RunOutcome } from '#protocol';
import { failure, type Run } from '#worker';
import { PermissionPolicy } from '../policy/permission-policy.js';
import { PolicyError } from '../policy/policy-error.js';
import { tokenFaultWith } from '../policy/token-hosts.js';
import { BuildError, type Program } from '../programs/program.js';
import { misconfigured } from '../run-failed.js';
import type { SecretValues, SkillRunner, SkillVersion } from '../skill-runner.js';
import type { CallEnd } from './call-encoding.js';
import { HandlerProcess } from './handler-process.js';
import { ProcessPool } from './process-pool.js';

/** A call whose process crashed before starting it is tried in this many processes. */
const MAX_CRASHES_PER_CALL = 3;
const TRY_AGAIN = { status: 'revoked' } as const;

/** Runs JavaScript and Python skills, in the processes of the pool. */
@Injectable()
export class CodeRunner implements SkillRunner {
  constructor(
    private readonly pool: ProcessPool,
    private readonly policy: PermissionPolicy,
  ) {}

  async run(run: Run, { build }: Pick<SkillVersion, 'build'>): Promise<RunOutcome> {
    if (!build || build instanceof BuildError)
      return failure('cannot_start', 'no', build?.diagnosis);
    let end: CallEnd;
    let crashes = 0;
    try {
      if (run.userToken) this.requireTokenHosts(build, run, run.userToken.current.hosts);
      do end = await this.runOnce(build, run);
      while (end.status === 'revoked' || (isUnstarted(end) && ++crashes < MAX_CRASHES_PER_CALL));
    } catch (error) {
      if (error instanceof PolicyError) return failure('cannot_start', 'no', error.message);
      throw error;
    }
    if (end.status !== 'failed') return end;
    return { ...end, diagnosis: end.diagnosis?.replaceAll(build.copy, () => build.folder) };
  }

  check({ token_hosts }: RunCheck, { build }: SkillVersion, values: SecretValues): void {
    if (build instanceof BuildError) throw misconfigured(build.diagnosis);
    try {
      if (build && token_hosts) this.requireTokenHosts(build, values, token_hosts);
    } catch (error) {
      throw error instanceof PolicyError ? misconfigured(error.message) : error;
    }
  }

  /** Asked for each call, as an admin may change a connection's hosts while a process lives. */
  private requireTokenHosts(
    { requested }: Program,
    { variables }: SecretValues,
    hosts: string[],
  ): void {
    const fault = tokenFaultWith(this.policy.grant(requested, variables), hosts);
    if (fault) throw new PolicyError(fault);
  }

  private async runOnce(program: Program, run: Run): Promise<CallEnd> {
    if (run.deadline.hasPassed) return failure('expired', 'no');
    const handler = this.pool.obtain(program, run);
    if (handler instanceof Promise) {
      await run.deadline.race(handler);
      return TRY_AGAIN;
    }
    if (!(handler instanceof HandlerProcess)) return handler;

    if (!handler.isLoaded) {
      const loaded = await run.deadline.race(handler.loaded);
      if (!loaded) return failure('timed_out', 'no', 'The handler was still loading.');
      if (loaded !== true) return failure('cannot_start', 'no', loaded.diagnosis);
      run.slot.restartClock();
      // Another job may have taken the process as soon as it was idle.
      if (run.request.job && !handler.idle) return TRY_AGAIN;
    }

    if (handler.stallDetector.pendingCheck) {
      await run.deadline.race(handler.stallDetector.pendingCheck);
      return TRY_AGAIN;
    }
    return handler.call(run);
  }
}

function isUnstarted(end: RunOutcome): boolean {
  return end.status === 'failed' && end.reason === 'crashed' && end.ran === 'no';
}
