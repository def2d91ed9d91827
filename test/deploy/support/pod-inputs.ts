import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { writeFiles } from '../../support/index.js';
import type { ControlPlane } from './control-plane.js';
import { confineTo } from './network.js';
import type { Item, Pod, Resource, Variable, Volume } from './resources.js';

/** What a pod takes from the API server: its volumes and variables. */
export class PodInputs {
  constructor(
    private readonly plane: ControlPlane,
    private readonly pod: Pod,
    private readonly address: string,
  ) {}

  /** Fills the volume's folder. A claim's outlives the pod. */
  async mount(volume: Volume): Promise<string> {
    const claim = volume.persistentVolumeClaim?.claimName;
    const place = claim ? ['claims', claim] : ['pods', this.pod.metadata.uid!, volume.name];
    const folder = join(this.plane.folder, ...place);
    await mkdir(folder, { recursive: true });

    if (volume.configMap) {
      const path = `configmaps/${volume.configMap.name}`;
      const { data = {} } = await this.plane.send<Resource>('GET', path);
      for (const [name, text] of Object.entries(data)) {
        await writeFiles(folder, { [name]: confineTo(this.address, text) });
      }
    }
    if (volume.secret) await this.copySecret(folder, volume.secret.secretName, volume.secret.items);
    for (const { secret } of volume.projected?.sources ?? []) {
      await this.copySecret(folder, secret.name, secret.items);
    }
    return folder;
  }

  async environment(variables: Variable[] = []): Promise<Record<string, string>> {
    const env: Record<string, string> = {};
    for (const variable of variables) env[variable.name] = await this.valueOf(variable);
    return env;
  }

  private async valueOf({ name, value = '', valueFrom }: Variable): Promise<string> {
    if (!valueFrom) return value.replaceAll('$$', () => '$');
    const { secretKeyRef, fieldRef } = valueFrom;
    if (secretKeyRef) return this.secretValue(secretKeyRef.name, secretKeyRef.key);
    if (fieldRef?.fieldPath === 'metadata.name') return this.pod.metadata.name;
    throw new Error(`The source of ${name} is not supported here.`);
  }

  private async copySecret(folder: string, name: string, items?: Item[]): Promise<void> {
    if (!items) return writeFiles(folder, await this.plane.secret(name));
    for (const { key, path } of items) {
      await writeFiles(folder, { [path]: await this.secretValue(name, key) });
    }
  }

  private async secretValue(name: string, key: string): Promise<string> {
    const value = (await this.plane.secret(name))[key];
    if (value === undefined) throw new Error(`The Secret ${name} has no key ${key}.`);
    return value;
  }
}
