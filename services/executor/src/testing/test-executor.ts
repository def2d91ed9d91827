import { mkdtempSync, realpathSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pino } from 'pino';
import type { Json } from '#json';
import type { RunnableSkill, RunResult } from '#protocol';
import { type Environment, Lifecycle, Metrics, sha256 } from '#service-kit';
import { Cancellations } from '#transport/in-flight';
import { callPath, ConcurrencyLimiters, type Run, SkillMasks } from '#worker';
import { ExecutorConfig } from '../config.js';
import { CodeRunner } from '../handlers/code-runner.js';
import { HandlerLauncher } from '../handlers/handler-launcher.js';
import { ProcessPool } from '../handlers/process-pool.js';
import { HostPolicy } from '../policy/host-policy.js';
import { PermissionPolicy, type RequestedPermissions } from '../policy/permission-policy.js';
import { PrivatePaths } from '../policy/private-paths.js';
import { SecretsResolver } from '../policy/secrets-resolver.js';
import { DiskCache } from '../programs/disk-cache.js';
import { ProgramBuilder } from '../programs/program-builder.js';
import { Python } from '../programs/python.js';
import { ResourceMonitor } from '../sandbox/limits/resource-monitor.js';
import { Sandbox } from '../sandbox/sandbox.js';
import { type Files, requestFor, writeFiles } from './fixtures.js';

export interface TestSkill {
  folder: string;
  call(input?: Json, options?: Parameters<typeof requestFor>[2]): Promise<RunResult>;
}

type Settings = Partial<ExecutorConfig>;

const metrics = new Metrics();

/** The executor without its broker: real folders, real builds and real processes. */
export class TestExecutor {
  readonly root = realpathSync(mkdtempSync(join(tmpdir(), 'skillbus-test ')));
  readonly logged: Record<string, unknown>[] = [];
  private readonly builder: ProgramBuilder;
  private readonly permissionPolicy: PermissionPolicy;
  private readonly pool: ProcessPool;
  private readonly path: ReturnType<typeof callPath>;
  private folders = 0;

  constructor(settings: Settings | ((root: string) => Settings) = {}, env: Environment = {}) {
    const cacheDir = join(this.root, 'cache');
    const skillsDir = join(this.root, 'skills');
    const given = typeof settings === 'function' ? settings(this.root) : settings;
    const config = Object.assign(
      new ExecutorConfig(),
      { cacheDir, skillsDir, trusted: true },
      given,
    );
    const write = (line: string) => this.logged.push(JSON.parse(line) as Record<string, unknown>);
    const logger = pino({}, { write });
    const masks = new SkillMasks();

    const cache = new DiskCache(config);
    const hostPolicy = new HostPolicy(env);
    const privatePaths = new PrivatePaths(config, env);
    const permissionPolicy = (this.permissionPolicy = new PermissionPolicy(
      config,
      hostPolicy,
      privatePaths,
    ));
    const sandbox = new Sandbox(config, privatePaths, logger, env);
    const python = new Python(config, cache, sandbox, new Lifecycle(), logger, env);
    this.builder = new ProgramBuilder(
      config,
      cache,
      python,
      sandbox,
      permissionPolicy,
      privatePaths,
    );
    const launcher = new HandlerLauncher(
      config,
      sandbox,
      permissionPolicy,
      hostPolicy,
      privatePaths,
      masks,
      logger,
    );
    this.pool = new ProcessPool(config, launcher, new ResourceMonitor(config, metrics));
    const secrets = new SecretsResolver(config, env);
    this.path = callPath(
      {
        limiters: new ConcurrencyLimiters(),
        masks,
        resolveSecrets: (skill) => secrets.resolve(skill),
        renewToken: () => Promise.reject(new Error('No router is running.')),
        askAboutAttachments: () => Promise.reject(new Error('No router is running.')),
        maxOutputBytes: config.maxPayloadBytes,
        logger,
      },
      new Cancellations(),
    );
  }

  /** The first file is the entry. */
  async load(
    contents: Files,
    {
      network = [],
      files: paths = [],
      ...skill
    }: Partial<RunnableSkill & RequestedPermissions> = {},
    place = `skills/${this.folders++}`,
  ): Promise<TestSkill> {
    const folder = join(this.root, place);
    await writeFiles(folder, contents);
    await this.builder.open();

    const files = Object.entries(contents).map(([path, text]) => ({ path, sha256: sha256(text) }));
    const entry = files[0]!.path;
    const kind = entry.endsWith('.py') ? 'python' : 'javascript';
    const digest = sha256(JSON.stringify([place, files]));
    const { name = 'sample', secrets = [] } = skill;
    const requested = { name, secrets, network, files: paths };
    const build = await this.builder.build({ path: folder, kind, entry, digest, files, requested });
    const runner = {
      run: (run: Run) => new CodeRunner(this.pool, this.permissionPolicy).run(run, { build }),
    };
    return {
      folder,
      call: (input = {}, options = {}) =>
        this.path({
          request: requestFor({ digest, ...skill }, input, options),
          bytes: 100,
          runner,
        }),
    };
  }

  async close(): Promise<void> {
    await this.pool.onModuleDestroy();
    await rm(this.root, { recursive: true, force: true });
  }
}
