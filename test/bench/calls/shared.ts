import { type RunningBroker, startBroker } from '#processes';
import type { TestProvider } from '../../support/identity-provider.js';
import { removeFolder, temporaryFolder, type TestMesh, TestProcess } from '../../support/index.js';
import type { ProcessOptions } from '../../support/process.js';
import { startMesh, type Upstream, startProvider } from './mesh.js';
import { Worker } from './worker.js';

/** What several systems use. Each part starts when the first of them asks for it. */
export class Shared {
  private readonly folders: string[] = [];
  private readonly processes: TestProcess[] = [];
  private startedUpstream?: Upstream;
  private startedMesh?: TestMesh;
  private startedProvider?: TestProvider;
  private startedBroker?: RunningBroker;

  constructor(private readonly meshBrokers: number) {}

  async mesh(): Promise<TestMesh> {
    return (this.startedMesh ??= await startMesh(this.meshBrokers));
  }

  async provider(): Promise<TestProvider> {
    return (this.startedProvider ??= await startProvider(await this.mesh()));
  }

  /** The peers' broker, which has no accounts. */
  async plainBroker(): Promise<RunningBroker> {
    return (this.startedBroker ??= await startBroker({ dataDir: await this.folder(), port: 0 }));
  }

  async upstream(): Promise<Upstream> {
    if (this.startedUpstream) return this.startedUpstream;
    const worker = new Worker(new URL('upstream.js', import.meta.url));
    return (this.startedUpstream = { url: await worker.ask<string>('listen'), pid: worker.pid });
  }

  /** A program that runs until `stop`. */
  spawn(command: string, args: string[], options: ProcessOptions): TestProcess {
    const process = new TestProcess(command, args, options);
    this.processes.push(process);
    return process;
  }

  /** A new one, on the same disk as the mesh's data. */
  async folder(): Promise<string> {
    const folder = await temporaryFolder();
    this.folders.push(folder);
    return folder;
  }

  async stop(): Promise<void> {
    Worker.stopAll();
    this.startedProvider?.stop();
    await Promise.all(this.processes.map((process) => process.stop('SIGKILL')));
    await this.startedBroker?.stop('SIGKILL');
    await this.startedMesh?.stop();
    await Promise.all(this.folders.map(removeFolder));
  }
}
