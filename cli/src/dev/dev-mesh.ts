import { dirname } from 'node:path';
import type { Logger } from 'pino';
import type { Contract } from '#contract';
import { AccountStore, Catalog, ExecutorLauncher, versionId } from '#mesh-state';
import {
  type Environment,
  Lifecycle,
  Metrics,
  type RunningService,
  ServiceConfig,
  type ServiceDefinition,
  startService,
} from '#service-kit';
import { audit } from '../../../services/audit/src/index.js';
import { NetworkOverride, executor, Sandbox } from '../../../services/executor/src/index.js';
import { gateway } from '../../../services/gateway/src/index.js';
import { CatalogStore, FolderSyncService, registry } from '../../../services/registry/src/index.js';
import { router } from '../../../services/router/src/index.js';
import type { DataFolder } from './data-folder.js';
import type { DevBroker } from './dev-broker.js';
import { Executors, type SkillState } from './executors.js';
import { terminalLog } from './terminal-log.js';

export interface DevMeshOptions {
  broker: DevBroker;
  data: DataFolder;
  skillsDir: string;
  httpPort: number;
  /** The user's variables. Those that would take the mesh apart or off loopback are overruled. */
  env: Environment;
  /** Further variables, for the executors alone. */
  executorEnv?: Environment;
  networkOverride?: NetworkOverride;
}

const DEV_SHUTDOWN_TIMEOUT_MS = 5000;
const CLOSING_MS = 5000;

/** All five services in this process, sharing one log and one set of metrics. */
export class DevMesh {
  readonly logger: Logger;
  private readonly metrics = new Metrics();
  private env: Environment;
  private readonly executors: Executors;
  private gateway!: RunningService;
  private router!: RunningService;
  private registry!: RunningService;
  private audit!: RunningService;

  constructor(private readonly setting: DevMeshOptions) {
    const { skillsDir } = setting;
    this.logger = terminalLog(skillsDir);
    this.env = environmentFor(setting);
    this.executors = new Executors(skillsDir, (domain) =>
      this.run(executor, {
        ...setting.executorEnv,
        SKILLBUS_DOMAIN: domain,
        SKILLBUS_VAR_MESH_URL: this.httpUrl,
      }),
    );
  }

  get httpUrl(): string {
    return this.gateway.url;
  }

  get catalog(): Catalog {
    return this.router.get(Catalog);
  }

  get accounts(): AccountStore {
    return this.registry.get(AccountStore);
  }

  get stopLimitMs(): number {
    return new ServiceConfig(this.env).shutdownTimeoutMs + CLOSING_MS;
  }

  /** Absent until an executor runs. All have the same. */
  async sandbox(): Promise<Sandbox | undefined> {
    return (await this.executors.running())[0]?.get(Sandbox);
  }

  /** Everything but the executors, which `serveSkills` starts. */
  async start(adminKey: string): Promise<void> {
    this.gateway = await this.run(gateway, { SKILLBUS_HTTP_PORT: String(this.setting.httpPort) });
    this.env = { SKILLBUS_PUBLIC_URL: this.httpUrl, ...this.env };
    [this.router, this.registry, this.audit] = await Promise.all([
      this.run(router),
      this.run(registry, { SKILLBUS_ADMIN_KEY: adminKey }),
      this.run(audit),
    ]);
    // Only the gateway's probes have a known address.
    this.gateway.get(Lifecycle).requireForReadiness(() => {
      const reasons = this.router.get(Lifecycle).reasonsNotReady();
      return reasons.length > 0 ? `router: ${reasons.join('; ')}` : undefined;
    });
  }

  async replaceAdminKey(adminKey: string): Promise<void> {
    await this.registry.stop();
    this.registry = await this.run(registry, { SKILLBUS_ADMIN_KEY: adminKey });
  }

  /** Leaves no cached result, open breaker or rate limit count. */
  async replaceRouter(): Promise<void> {
    await this.router.stop();
    this.router = await this.run(router);
    await this.catalog.confirm();
  }

  /** Changes a published version in place, which no operation allows. It is for skill tests. */
  async replaceContract(contract: Contract): Promise<void> {
    const { name, version } = contract;
    const published = this.catalog.version(name, version);
    if (!published) return;
    const store = this.registry.get(CatalogStore);
    await store.change('version', versionId(name, version), () => ({ ...published, contract }));
    await this.catalog.confirm();
  }

  /** Resolves once the folder, as it is now, can be called. */
  async serveSkills(): Promise<SkillState[]> {
    const skills = await this.executors.sync();
    // A folder that is too broken to have a name may be any of the skills that seem to be gone.
    const keep = skills.flatMap(({ name }) => name ?? []);
    if (keep.length === skills.length) {
      await this.registry.get(FolderSyncService).prune(keep);
    }
    await this.catalog.confirm();
    return skills;
  }

  /** HTTP skills that are published through the API need an executor for their domain too. */
  async servePublishedDomains(): Promise<void> {
    this.catalog.events.on('change', (kind, name) => {
      const release = kind === 'release' ? this.catalog.release(name) : undefined;
      if (!release) return;
      this.executors.ensure(release.domain).catch((err: unknown) => {
        this.logger.error({ err }, 'Could not start an executor');
      });
    });
    const releases = [...this.catalog.releases()];
    await Promise.all(releases.map(({ domain }) => this.executors.ensure(domain)));
  }

  /** From the outside in, so that calls under way can finish. False if any work was cut off. */
  async stop(): Promise<boolean> {
    const stopAll = (services: RunningService[]): Promise<boolean[]> =>
      Promise.all(services.map((service) => service.stop()));
    const finished = [
      ...(await stopAll([this.gateway, this.router])),
      ...(await stopAll(await this.executors.running())),
      ...(await stopAll([this.registry, this.audit])),
    ];
    return finished.every(Boolean);
  }

  private run(service: ServiceDefinition, own: Environment = {}): Promise<RunningService> {
    const { logger, metrics } = this;
    const env = { ...this.env, ...this.setting.broker.credentialsOf(service.name), ...own };
    const { networkOverride } = this.setting;
    const providers = [
      { provide: ExecutorLauncher, useValue: this.executors },
      ...(networkOverride ? [{ provide: NetworkOverride, useValue: networkOverride }] : []),
    ];
    return startService(service, { env, logger, metrics, providers });
  }
}

function environmentFor({ broker, data, skillsDir, env }: DevMeshOptions): Environment {
  return {
    SKILLBUS_AUDIT_DATABASE: data.audit,
    SKILLBUS_AUDIT_ARCHIVE: data.archive,
    SKILLBUS_CACHE_DIR: data.cache,
    SKILLBUS_MESH_KEY_FILE: data.meshKeyFile,
    SKILLBUS_SHUTDOWN_TIMEOUT_MS: String(DEV_SHUTDOWN_TIMEOUT_MS),
    ...env,
    SKILLBUS_NATS_URL: broker.url,
    SKILLBUS_STREAM_REPLICAS: '1',
    SKILLBUS_HTTP_HOST: '127.0.0.1',
    SKILLBUS_HTTP_PORT: '0',
    SKILLBUS_METRICS_PORT: undefined,
    SKILLBUS_SKILLS_DIR: skillsDir,
    SKILLBUS_TRACK: 'stable',
    SKILLBUS_DEV_MODE: 'true',
    SKILLBUS_HIDDEN_PATHS: [dirname(data.keysFile), env.SKILLBUS_HIDDEN_PATHS]
      .filter(Boolean)
      .join(),
  };
}
