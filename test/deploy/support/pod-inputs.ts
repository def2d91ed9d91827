import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { eventually, writeFiles } from '../../support/index.js';
import { API_HOST, type ControlPlane } from './control-plane.js';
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
    for (const { secret, serviceAccountToken } of volume.projected?.sources ?? []) {
      // A pod waits for a Secret that does not exist yet.
      const copy = () => this.copySecret(folder, secret!.name, secret!.items).then(() => true);
      if (secret) await eventually(copy, { intervalMs: 500, timeoutMs: 120_000 });
      if (serviceAccountToken) await this.copyApiAccess(folder);
    }
    return folder;
  }

  async environment(variables: Variable[] = []): Promise<Record<string, string>> {
    const env: Record<string, string> = {
      KUBERNETES_SERVICE_HOST: API_HOST,
      KUBERNETES_SERVICE_PORT: new URL(this.plane.url).port,
    };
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

  private async copyApiAccess(folder: string): Promise<void> {
    const path = `serviceaccounts/${this.pod.spec.serviceAccountName!}/token`;
    const { status } = await this.plane.send<{ status: { token: string } }>('POST', path, {});
    await writeFiles(folder, { token: status.token, 'ca.crt': await this.plane.certificate() });
  }

  private async secretValue(name: string, key: string): Promise<string> {
    const value = (await this.plane.secret(name))[key];
    if (value === undefined) throw new Error(`The Secret ${name} has no key ${key}.`);
    return value;
  }
}
