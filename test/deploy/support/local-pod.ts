import { setTimeout as sleep } from 'node:timers/promises';
import type { Exit, TestProcess } from '../../support/index.js';
import { Container, terminate } from './container.js';
import type { ControlPlane } from './control-plane.js';
import type { Image } from './images.js';
import type { Network } from './network.js';
import { PodInputs } from './pod-inputs.js';
import type { Action, Pod, PodContainer } from './resources.js';
import { outputOf } from './tools.js';

export interface Node {
  plane: ControlPlane;
  network: Network;
  images: Record<string, Image>;
}

const PROBE_INTERVAL_MS = 500;
const RESTART_DELAY_MS = 3000;

/** One pod with one container, run from its spec. Probes are asked only until it is ready. */
export class LocalPod {
  readonly address: string;
  isReady = false;
  /** Of its latest run. */
  exit?: Exit;
  private readonly runs: TestProcess[] = [];
  private readonly main: PodContainer;
  private container?: Container;
  private isStopping = false;

  constructor(
    readonly pod: Pod,
    private readonly node: Node,
  ) {
    this.address = node.network.addressOf(pod.metadata.name);
    this.main = pod.spec.containers[0]!;
  }

  get logs(): string {
    return this.runs.map(({ output }) => output).join('');
  }

  async run(): Promise<void> {
    for (const init of this.pod.spec.initContainers ?? []) {
      await outputOf(this.start(await this.create(init), init));
    }
    const container = (this.container = await this.create(this.main));
    while (!this.isStopping) {
      const process = this.start(container, this.main);
      if (this.pod.spec.restartPolicy === 'Never') {
        this.exit = await process.exited;
        return this.report(this.exit.code === 0 ? 'Succeeded' : 'Failed', false);
      }
      await this.report('Running', false);
      if (await this.passesProbes(process)) await this.report('Running', true);
      this.exit = await process.exited;
      await this.report('Running', false);
      await sleep(RESTART_DELAY_MS, undefined, { ref: false });
    }
  }

  /** The preStop hook, then SIGTERM, then SIGKILL when the grace period is over. */
  async stop(): Promise<void> {
    this.isStopping = true;
    const process = this.runs.at(-1);
    if (!process || process.exit) return;
    const graceMs = 1000 * this.pod.spec.terminationGracePeriodSeconds!;
    const timer = setTimeout(() => process.signal('SIGKILL'), graceMs);
    const hook = this.main.lifecycle?.preStop?.exec;
    if (hook && this.container) await outputOf(this.container.exec(hook.command));
    terminate(process);
    await process.exited;
    clearTimeout(timer);
  }

  async kill(): Promise<void> {
    this.isStopping = true;
    await this.runs.at(-1)?.stop('SIGKILL');
  }

  private async create(spec: PodContainer): Promise<Container> {
    const { plane, network } = this.node;
    const inputs = new PodInputs(plane, this.pod, this.address);
    const mounts = [];
    for (const { name, mountPath, readOnly } of spec.volumeMounts ?? []) {
      const source = await inputs.mount(this.pod.spec.volumes!.find((v) => v.name === name)!);
      mounts.push({ source, target: mountPath, writable: !readOnly });
    }
    const env = await inputs.environment(spec.env);
    const { address } = this;
    return new Container(
      { image: this.imageOf(spec), address, env, mounts },
      network,
      plane.folder,
    );
  }

  private start(container: Container, spec: PodContainer): TestProcess {
    const { command = this.imageOf(spec).entrypoint, args = [] } = spec;
    const process = container.exec([...command, ...args]);
    this.runs.push(process);
    return process;
  }

  private imageOf({ image }: PodContainer): Image {
    const found = this.node.images[image];
    if (!found) throw new Error(`There is no image ${image}.`);
    return found;
  }

  private async passesProbes(process: TestProcess): Promise<boolean> {
    const { startupProbe, livenessProbe, readinessProbe } = this.main;
    for (const probe of [startupProbe!, livenessProbe!, readinessProbe!]) {
      while (!(await this.passes(probe))) {
        if (process.exit) return false;
        await sleep(PROBE_INTERVAL_MS);
      }
    }
    return true;
  }

  private async passes({ exec, httpGet }: Action): Promise<boolean> {
    if (exec) return this.container!.passes(exec.command);
    const port = this.main.ports!.find(({ name }) => name === httpGet!.port)!.containerPort;
    const response = await fetch(`http://${this.address}:${port}${httpGet!.path}`).catch(
      () => null,
    );
    await response?.arrayBuffer();
    return response?.ok === true;
  }

  private async report(phase: string, isReady: boolean): Promise<void> {
    this.isReady = isReady;
    if (this.isStopping) return;
    const lastTransitionTime = new Date().toISOString();
    const conditions = [{ type: 'Ready', status: isReady ? 'True' : 'False', lastTransitionTime }];
    const path = `pods/${this.pod.metadata.name}/status`;
    await this.node.plane.send('PATCH', path, { status: { phase, conditions } });
  }
}
