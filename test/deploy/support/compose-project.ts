import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT, type TestProcess } from '../../support/index.js';
import { Container, type Mount } from './container.js';
import { type Image, NATS_TAG, natsImage, SKILLBUS_TAG, skillbusImage } from './images.js';
import { confineTo, Network } from './network.js';
import { run } from './tools.js';

export interface ComposeService {
  image: string;
  entrypoint?: string[] | null;
  command?: string[] | null;
  environment?: Record<string, string>;
  tmpfs?: string[];
  volumes?: { type: string; source: string; target: string; read_only?: boolean }[];
  ports?: { host_ip?: string }[];
  networks?: Record<string, { aliases?: string[] } | null>;
  healthcheck?: { test: string[] };
}

/** docker-compose.yml as Compose itself reads it, with its services run as local processes. */
export class ComposeProject {
  readonly network: Network;
  private readonly images: Record<string, Image> = {
    [SKILLBUS_TAG]: skillbusImage(),
    [NATS_TAG]: natsImage(),
  };
  private readonly processes: TestProcess[] = [];

  private constructor(
    readonly services: Record<string, ComposeService>,
    private readonly folder: string,
  ) {
    this.network = new Network(folder);
    for (const name of Object.keys(services)) this.network.name(name, this.network.addressOf(name));
  }

  static async read(folder: string): Promise<ComposeProject> {
    const args = ['--profile=canary', 'config', '--format=json'];
    const model = JSON.parse(await run('docker-compose', args, { cwd: ROOT })) as {
      services: Record<string, ComposeService>;
    };
    return new ComposeProject(model.services, folder);
  }

  /** Starts a service, and waits for its health check if it has one. */
  async up(name: string): Promise<TestProcess> {
    const { image, entrypoint, command, healthcheck } = this.services[name]!;
    const container = this.containerOf(name);
    const words = [...(entrypoint ?? this.images[image]!.entrypoint), ...(command ?? [])];
    const process = container.exec(words);
    this.processes.push(process);
    if (healthcheck) await process.until(() => container.passes(healthcheck.test.slice(1)));
    return process;
  }

  /** A file as that service would read it. */
  readFile(name: string, path: string): string {
    const { source, target } = this.mountsOf(name).find((mount) => path.startsWith(mount.target))!;
    return readFileSync(path.replace(target, source!), 'utf8').trim();
  }

  async down(): Promise<void> {
    await Promise.all(this.processes.map((process) => process.stop('SIGKILL')));
  }

  private containerOf(name: string): Container {
    const { image, environment: env = {} } = this.services[name]!;
    const address = this.network.addressOf(name);
    const spec = { image: this.images[image]!, address, env, mounts: this.mountsOf(name) };
    return new Container(spec, this.network, this.folder);
  }

  private mountsOf(name: string): Mount[] {
    const { volumes = [], tmpfs = [] } = this.services[name]!;
    return [
      ...tmpfs.map((entry) => ({ target: entry.split(':')[0]!, writable: true })),
      ...volumes.map(({ type, source, target, read_only }) => ({
        source: type === 'volume' ? this.volume(source) : this.bound(name, source),
        target,
        writable: !read_only,
      })),
    ];
  }

  private volume(name: string): string {
    const folder = join(this.folder, name);
    mkdirSync(folder, { recursive: true });
    return folder;
  }

  private bound(service: string, source: string): string {
    if (!source.endsWith('.conf')) return source;
    const copy = join(this.folder, `${service}.conf`);
    writeFileSync(copy, confineTo(this.network.addressOf(service), readFileSync(source, 'utf8')));
    return copy;
  }
}
