import { isDeepStrictEqual } from 'node:util';
import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import { codeSubject } from '#protocol';
import { Lifecycle, Logger } from '#runtime';
import { CallServer } from '../calls/call-server.js';
import { CodeRunner } from '../code/code-runner.js';
import { DiskCache } from '../code/disk-cache.js';
import { ProcessPool } from '../code/process-pool.js';
import { BuildError, type Program } from '../code/program.js';
import { type CodeFolder, ProgramBuilder } from '../code/program-builder.js';
import { ExecutorConfig } from '../config.js';

/** Routers hear of a replacement a moment after the registry has accepted it. */
const WITHDRAWAL_DELAY_MS = 3000;
const PRUNE_INTERVAL_MS = 60 * 60 * 1000;

interface Served {
  runner: CodeRunner;
  unsubscribe(): Promise<void>;
  withdrawal?: NodeJS.Timeout;
}

/** The code that this executor holds, by digest, each with its subscription. */
@Injectable()
export class ServedCode implements OnModuleDestroy {
  private readonly served = new Map<string, Served>();
  private readonly pruner = setInterval(() => void this.prune(), PRUNE_INTERVAL_MS).unref();

  constructor(
    private readonly builder: ProgramBuilder,
    private readonly pool: ProcessPool,
    private readonly server: CallServer,
    private readonly cache: DiskCache,
    private readonly config: ExecutorConfig,
    private readonly lifecycle: Lifecycle,
    private readonly logger: Logger,
  ) {}

  /** Code that cannot be built is served too, so that its calls are told why they fail. */
  async serve(name: string, code: CodeFolder): Promise<BuildError | undefined> {
    const known = this.served.get(code.digest);
    clearTimeout(known?.withdrawal);
    if (known) known.withdrawal = undefined;

    const build = await this.builder.build(code);
    if (this.lifecycle.stopping.aborted) return undefined;

    const runner = this.served.get(code.digest)?.runner;
    if (!runner) this.subscribe(name, code.digest, build);
    // A digest covers neither installed packages nor what is imported from outside the folder.
    else if (!(build instanceof BuildError) && !isDeepStrictEqual(build, runner.build)) {
      this.unload(runner.build);
      runner.build = build;
    }
    return build instanceof BuildError ? build : undefined;
  }

  keepOnly(digests: Set<string | undefined>): void {
    for (const [digest, served] of this.served) {
      if (digests.has(digest)) continue;
      const withdraw = (): void => {
        this.served.delete(digest);
        void served.unsubscribe().then(() => this.unload(served.runner.build));
      };
      served.withdrawal ??= setTimeout(withdraw, WITHDRAWAL_DELAY_MS).unref();
    }
  }

  async prune(): Promise<void> {
    const inUse = [...this.served.values()].flatMap(({ runner: { build } }) =>
      build instanceof BuildError ? [] : this.builder.foldersOf(build),
    );
    if (inUse.length === 0) return;
    await this.cache.prune(inUse).catch((err: unknown) => {
      this.logger.warn({ err }, 'Could not prune SKILLBUS_CACHE_DIR');
    });
  }

  onModuleDestroy(): void {
    clearInterval(this.pruner);
    for (const { withdrawal } of this.served.values()) clearTimeout(withdrawal);
  }

  private subscribe(name: string, digest: string, build: Program | BuildError): void {
    const runner = new CodeRunner(this.pool, build);
    const unsubscribe = this.server.serve(codeSubject(this.config.track, name, digest), runner);
    this.served.set(digest, { runner, unsubscribe });
  }

  private unload(build: Program | BuildError): void {
    if (!(build instanceof BuildError)) this.pool.unload(build);
  }
}
