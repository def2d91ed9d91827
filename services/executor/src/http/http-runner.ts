import type { LookupFunction } from 'node:net';
import type { OnApplicationShutdown } from '@nestjs/common';
import type { RunCheck, RunOutcome } from '#protocol';
import type { Run } from '#worker';
import type { NetworkOverride } from '../egress/network-override.js';
import type { HostPolicy } from '../policy/host-policy.js';
import { failed, misconfigured, RunFailed } from '../run-failed.js';
import type { SecretValues, SkillRunner, SkillVersion } from '../skill-runner.js';
import { checkHosts } from './check-hosts.js';
import type { HttpConfig } from './config.js';
import { type HttpDependencies, HttpCall } from './http-call.js';
import { Pools } from './pools.js';
import { Tokens } from './tokens.js';
import { sendThrough } from './upstream.js';
import { withGrace } from './with-grace.js';

export interface HttpRunnerOptions {
  lookup?: LookupFunction;
  networkOverride?: NetworkOverride;
  lateWriteGraceMs?: number;
}

/** Runs `http:` skills. It never retries: that is the router's decision, made by `ran`. */
export class HttpRunner implements SkillRunner, OnApplicationShutdown {
  private readonly pools: Pools;
  private readonly dependencies: HttpDependencies;
  private readonly graceMs?: number;

  constructor(config: HttpConfig, policy: HostPolicy, options: HttpRunnerOptions = {}) {
    this.pools = new Pools(config, policy, options.lookup, options.networkOverride);
    const send = sendThrough(this.pools);
    this.dependencies = { config, policy, send, tokens: new Tokens(send) };
    this.graceMs = options.lateWriteGraceMs;
  }

  async run(run: Run, { provenance }: SkillVersion): Promise<RunOutcome> {
    try {
      const { http } = run.request.skill;
      if (!http) throw misconfigured('The request carries no http definition.');
      if (run.deadline.hasPassed) {
        return failed('expired', 'no', 'The deadline passed before the call could start.');
      }
      const call = (signal: AbortSignal): Promise<RunOutcome> =>
        new HttpCall(this.dependencies, http, run, signal).outcome(provenance);
      return await withGrace(run, call, this.graceMs);
    } catch (error) {
      if (error instanceof RunFailed) return error.failure;
      const message = 'The call to the upstream service failed unexpectedly.';
      return failed('threw', 'maybe', message, (error as Error).stack);
    }
  }

  check({ http, token_hosts }: RunCheck, { provenance }: SkillVersion, values: SecretValues): void {
    if (http) checkHosts(http, values, token_hosts, provenance, this.dependencies.policy);
  }

  onApplicationShutdown(): void {
    this.pools.close();
  }
}
