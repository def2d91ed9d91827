import { setTimeout as sleep } from 'node:timers/promises';
import { API_HOST, type ControlPlane, NAMESPACE } from './control-plane.js';
import { type Image, NATS_TAG, natsImage, SKILLBUS_TAG, skillbusImage } from './images.js';
import { LocalPod, type Node } from './local-pod.js';
import { Network } from './network.js';
import { componentOf, type Pod, selects, type Service } from './resources.js';

const SYNC_INTERVAL_MS = 500;

/** Stands in for a node: it runs the namespace's pods as local processes, and reports on them. */
export class Kubelet implements Node {
  readonly network: Network;
  readonly images: Record<string, Image>;
  /** All that it has been given, by uid. */
  private readonly all = new Map<string, LocalPod>();
  private readonly leaving = new Set<LocalPod>();
  private readonly faults: unknown[] = [];
  private readonly loop: Promise<void>;
  private isStopped = false;

  constructor(
    readonly plane: ControlPlane,
    images: Record<string, Image> = {},
  ) {
    this.network = new Network(plane.folder);
    this.network.name(API_HOST, '127.0.0.1');
    this.images = { [SKILLBUS_TAG]: skillbusImage(), [NATS_TAG]: natsImage(), ...images };
    this.loop = this.keepInSync();
  }

  /** Those that have not been told to stop. */
  pods(component?: string): LocalPod[] {
    return [...this.all.values()].filter(
      (each) => !this.leaving.has(each) && (!component || componentOf(each.pod) === component),
    );
  }

  /** For a failure's message. */
  get diagnosis(): string {
    const unready = this.pods().filter(({ isReady }) => !isReady);
    const logs = unready.map(({ pod, logs }) => `${pod.metadata.name}:\n${logs.slice(-1500)}`);
    return [...this.faults.map(String), ...logs].join('\n');
  }

  async stop(): Promise<void> {
    this.isStopped = true;
    await this.loop;
    await Promise.all([...this.all.values()].map((pod) => pod.kill()));
  }

  private async keepInSync(): Promise<void> {
    while (!this.isStopped) {
      await this.watch(this.sync());
      await sleep(SYNC_INTERVAL_MS);
    }
  }

  private async sync(): Promise<void> {
    for (const pod of await this.plane.list<Pod>('pods')) {
      const local = this.all.get(pod.metadata.uid!);
      if (!local) await this.admit(pod);
      else if (pod.metadata.deletionTimestamp) void this.watch(this.remove(local));
    }
    for (const { metadata, status } of await this.plane.list('persistentvolumeclaims')) {
      if (status?.phase === 'Bound') continue;
      const path = `persistentvolumeclaims/${metadata.name}/status`;
      await this.plane.send('PATCH', path, { status: { phase: 'Bound' } });
    }
    for (const service of await this.plane.list<Service>('services')) this.publish(service);
  }

  private async admit(pod: Pod): Promise<void> {
    const { name, uid } = pod.metadata;
    // A pod that is on no node is deleted at once, with no grace period.
    const binding = { metadata: { name }, target: { name: 'local' } };
    await this.plane.send('POST', `pods/${name}/binding`, binding);
    const local = new LocalPod(pod, this);
    this.all.set(uid!, local);
    void this.watch(local.run());
  }

  private async remove(local: LocalPod): Promise<void> {
    if (this.leaving.has(local)) return;
    this.leaving.add(local);
    await local.stop();
    const { name, uid } = local.pod.metadata;
    const now = { gracePeriodSeconds: 0, preconditions: { uid } };
    await this.plane.send('DELETE', `pods/${name}`, now);
  }

  /** A headless Service names its pods. Any other leads to one that is ready, on the same port. */
  private publish({ metadata, spec }: Service): void {
    const name = `${metadata.name}.${NAMESPACE}.svc`;
    for (const { pod, address, isReady } of this.pods()) {
      if (!selects(spec.selector, pod)) continue;
      if (pod.spec.subdomain === metadata.name) {
        this.network.name(`${pod.spec.hostname!}.${name}.cluster.local`, address);
      } else if (isReady && spec.clusterIP !== 'None') {
        this.network.name(name, address);
        return;
      }
    }
  }

  private watch(work: Promise<void>): Promise<unknown> {
    return work.catch((error: unknown) => this.faults.push(error));
  }
}
