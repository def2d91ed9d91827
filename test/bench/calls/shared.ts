import { type RunningBroker, startBroker } from '#processes';
import { removeFolder, temporaryFolder, type TestMesh } from '../../support/index.js';
import { startMesh } from './mesh.js';
import { Worker } from './worker.js';

/** What several systems use. Each part starts when the first of them asks for it. */
export class Shared {
  private readonly folders: string[] = [];
  private startedMesh?: TestMesh;
  private startedBroker?: RunningBroker;

  constructor(private readonly meshBrokers: number) {}

  async mesh(): Promise<TestMesh> {
    return (this.startedMesh ??= await startMesh(this.meshBrokers));
  }

  /** The peers' broker, which has no accounts. */
  async plainBroker(): Promise<RunningBroker> {
    return (this.startedBroker ??= await startBroker({ dataDir: await this.folder(), port: 0 }));
  }

  /** A new one, on the same disk as the mesh's data. */
  async folder(): Promise<string> {
    const folder = await temporaryFolder();
    this.folders.push(folder);
    return folder;
  }

  async stop(): Promise<void> {
    Worker.stopAll();
    await this.startedBroker?.stop('SIGKILL');
    await this.startedMesh?.stop();
    await Promise.all(this.folders.map(removeFolder));
  }
}
