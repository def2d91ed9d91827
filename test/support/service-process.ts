import type { ServiceName } from '#protocol';
import { CLI, type Variables } from './paths.js';
import { type Exit, TestProcess } from './process.js';

const READY_LINE = /^\{.*"url":"([^"]+)".*"msg":"ready".*\}$/m;
const LAST_CHARACTERS = 3000;

/** `skillbus serve <name>` in a process of its own. */
export class ServiceProcess {
  /** Where its probes and metrics are. A gateway keeps its address across restarts. */
  url = '';
  /** The last output of each run that ended without being told to. */
  readonly crashes: string[] = [];
  private process!: TestProcess;
  private stopped?: TestProcess;
  private earlierLogs = '';

  private constructor(
    readonly name: ServiceName,
    readonly env: Variables,
  ) {}

  /** Returns at once; `ready()` waits. */
  static spawn(name: ServiceName, env: Variables): ServiceProcess {
    const service = new ServiceProcess(name, { SKILLBUS_HTTP_PORT: '0', ...env });
    service.run();
    return service;
  }

  get pid(): number {
    return this.process.pid;
  }

  /** All that it has printed, in earlier runs too. */
  get logs(): string {
    return this.earlierLogs + this.process.output;
  }

  get running(): boolean {
    return this.process.exit === undefined;
  }

  get exited(): Promise<Exit> {
    return this.process.exited;
  }

  /** Resolves once /readyz passes. Rejects with the service's output if it ends instead. */
  async ready(): Promise<this> {
    const { process } = this;
    this.url = await process.until(() => READY_LINE.exec(process.stdout)?.[1]);
    if (this.name === 'gateway') this.env.SKILLBUS_HTTP_PORT = new URL(this.url).port;
    await process.until(() => this.isReady());
    return this;
  }

  async isReady(): Promise<boolean> {
    try {
      const response = await fetch(`${this.url}/readyz`);
      return ((await response.json()) as { ready: boolean }).ready;
    } catch {
      return false;
    }
  }

  async metrics(): Promise<string> {
    return (await fetch(`${this.url}/metrics`)).text();
  }

  stop(signal: NodeJS.Signals = 'SIGTERM'): Promise<Exit> {
    this.stopped = this.process;
    return this.process.stop(signal);
  }

  pause(): void {
    this.process.signal('SIGSTOP');
  }

  resume(): void {
    this.process.signal('SIGCONT');
  }

  /** Stops it if it still runs, and starts it again, with any changes to its variables. */
  async restart(signal: NodeJS.Signals = 'SIGTERM', env: Variables = {}): Promise<void> {
    await this.stop(signal);
    this.earlierLogs = this.logs;
    Object.assign(this.env, env);
    this.run();
    await this.ready();
  }

  private run(): void {
    const started = new TestProcess(process.execPath, [CLI, 'serve', this.name], { env: this.env });
    this.process = started;
    void started.exited.then(() => {
      if (this.stopped !== started) this.crashes.push(started.output.slice(-LAST_CHARACTERS));
    });
  }
}
