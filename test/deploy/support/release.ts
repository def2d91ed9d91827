import { connect, type Skillbus } from '#client';
import type { Reply } from '#protocol';
import { eventually } from '../../support/index.js';
import { ControlPlane } from './control-plane.js';
import { CHART, type Values } from './helm.js';
import type { Image } from './images.js';
import { Kubelet } from './kubelet.js';
import type { Pod } from './resources.js';

const WAIT = ['--wait', '--timeout=4m'];

/** The chart in a cluster of its own, whose pods run. */
export class Release {
  private constructor(
    readonly plane: ControlPlane,
    readonly kubelet: Kubelet,
  ) {}

  static async prepare(images?: Record<string, Image>): Promise<Release> {
    const plane = await ControlPlane.start('job');
    return new Release(plane, new Kubelet(plane, images));
  }

  get gatewayUrl(): string {
    return `http://${this.kubelet.pods('gateway')[0]!.address}:8080`;
  }

  /** Installs or upgrades, and gives the notes once the pods that it replaced are gone. */
  deploy(values: Values, ...args: string[]): Promise<string> {
    return this.change(['upgrade', '--install', 'skillbus', CHART, ...WAIT, ...args], values);
  }

  rollBack(): Promise<string> {
    return this.change(['rollback', 'skillbus', ...WAIT]);
  }

  /** `helm test`. */
  test(): Promise<string> {
    return this.change(['test', 'skillbus']);
  }

  async adminKey(secret = 'skillbus-credentials'): Promise<string> {
    return (await this.plane.secret(secret))['admin-key']!;
  }

  clientFor(key: string): Promise<Skillbus> {
    return connect({ url: this.gatewayUrl, key });
  }

  /** One request, which unlike the client's is never sent again. */
  async call(key: string, skill: string, input: object = {}): Promise<Reply> {
    const response = await fetch(`${this.gatewayUrl}/v1/invoke/${skill}`, {
      method: 'POST',
      headers: { Authorization: `Bearer ${key}` },
      body: JSON.stringify(input),
    });
    return (await response.json()) as Reply;
  }

  async stop(): Promise<void> {
    await this.kubelet.stop();
    await this.plane.stop();
  }

  private async change(args: string[], values?: Values): Promise<string> {
    try {
      const output = await this.plane.helm(args, values);
      await eventually(() => this.isSettled(), { intervalMs: 500, timeoutMs: 60_000 });
      return output;
    } catch (cause) {
      throw new Error(`${String(cause)}\n${this.kubelet.diagnosis}`, { cause });
    }
  }

  private async isSettled(): Promise<boolean> {
    const pods = await this.plane.list<Pod>('pods');
    return pods.every(({ metadata }) => metadata.deletionTimestamp === undefined);
  }
}
