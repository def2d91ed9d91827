import { Inject, Injectable, type OnApplicationShutdown, type OnModuleInit } from '@nestjs/common';
import type { McpImplementation } from '#contract';
import type { RunOutcome } from '#protocol';
import { ENVIRONMENT, type Environment, Logger } from '#runtime';
import { Provisions } from '../calls/provisions.js';
import { ExecutorConfig } from '../config.js';
import type { Provenance } from '../http/destinations.js';
import { HostPolicy } from '../policy/host-policy.js';
import type { Run } from '../runner.js';
import type { McpRunner } from './mcp-runner.js';

/** Most domains have no `mcp:` skill, so the SDK is loaded only when one turns out to need it. */
@Injectable()
export class McpSkills implements OnModuleInit, OnApplicationShutdown {
  private runner?: Promise<McpRunner>;

  constructor(
    private readonly config: ExecutorConfig,
    private readonly provisions: Provisions,
    private readonly policy: HostPolicy,
    private readonly logger: Logger,
    @Inject(ENVIRONMENT) private readonly env: Environment,
  ) {}

  /** A fault in the list of servers stops the start. */
  async onModuleInit(): Promise<void> {
    if (this.config.mcpServers !== undefined) this.runner = Promise.resolve(await this.load());
  }

  async run(mcp: McpImplementation, run: Run, provenance: Provenance): Promise<RunOutcome> {
    return (await (this.runner ??= this.load())).run(mcp, run, provenance);
  }

  async onApplicationShutdown(): Promise<void> {
    await (await this.runner)?.close();
  }

  private async load(): Promise<McpRunner> {
    const { McpRunner } = await import('./mcp-runner.js');
    const { McpTargets } = await import('./targets.js');
    const targets = new McpTargets(this.config, this.provisions, this.policy);
    return new McpRunner(targets, this.logger, this.policy, this.env);
  }
}
