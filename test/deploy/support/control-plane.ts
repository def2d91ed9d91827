import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Agent, request } from 'undici';
import { freePorts, LOOPBACK } from '../../../libs/processes/src/ports.js';
import {
  eventually,
  removeFolder,
  temporaryFolder,
  TestProcess,
  writeFiles,
} from '../../support/index.js';
import { helm, type Values } from './helm.js';
import type { Resource } from './resources.js';
import { tool } from './tools.js';

export const NAMESPACE = 'agents';
/** Where pods find the API server. Its certificate has this name. */
export const API_HOST = 'kubernetes.default.svc';

const CONTROLLERS = 'deployment,replicaset,statefulset,disruption,garbagecollector,serviceaccount';

/** A real etcd, API server and controllers on loopback, with one `restricted` namespace. */
export class ControlPlane {
  private readonly token = randomUUID();
  private readonly processes: TestProcess[] = [];
  url = '';
  private agent?: Agent;

  private constructor(readonly folder: string) {}

  /** A Job's pod ends only where a kubelet runs it, so its controller must be asked for. */
  static async start(...moreControllers: string[]): Promise<ControlPlane> {
    const plane = new ControlPlane(await temporaryFolder());
    try {
      await plane.startApiServer();
      await plane.startControllers([CONTROLLERS, ...moreControllers].join());
      const labels = { 'pod-security.kubernetes.io/enforce': 'restricted' };
      await plane.send('POST', '/api/v1/namespaces', { metadata: { name: NAMESPACE, labels } });
      return plane;
    } catch (error) {
      await plane.stop();
      throw error;
    }
  }

  helm(args: string[], values?: Values): Promise<string> {
    const target = ['--kubeconfig', join(this.folder, 'kubeconfig'), '--namespace', NAMESPACE];
    return helm([...args, ...target], values);
  }

  /** A path without a leading slash is one of the namespace's core resources, such as `pods`. */
  async send<Body>(method: string, path: string, body?: object): Promise<Body> {
    const absolute = path.startsWith('/') ? path : `/api/v1/namespaces/${NAMESPACE}/${path}`;
    const type = method === 'PATCH' ? 'application/merge-patch+json' : 'application/json';
    const response = await request(this.url + absolute, {
      method,
      headers: { authorization: `Bearer ${this.token}`, 'content-type': type },
      body: body && JSON.stringify(body),
      dispatcher: this.agent,
    });
    const text = await response.body.text();
    if (response.statusCode >= 300) throw new Error(`${method} ${path}: ${text}`);
    return (text.startsWith('{') ? JSON.parse(text) : text) as Body;
  }

  async list<Item = Resource>(path: string): Promise<Item[]> {
    return (await this.send<{ items: Item[] }>('GET', path)).items;
  }

  async secret(name: string): Promise<Record<string, string>> {
    const { data = {} } = await this.send<Resource>('GET', `secrets/${name}`);
    return Object.fromEntries(Object.entries(data).map(([key, value]) => [key, atob(value)]));
  }

  async createSecret(name: string, stringData: Record<string, string>): Promise<void> {
    await this.send('POST', 'secrets', { metadata: { name }, stringData });
  }

  certificate(): Promise<string> {
    return readFile(join(this.folder, 'apiserver.crt'), 'utf8');
  }

  async stop(): Promise<void> {
    await this.agent?.destroy();
    await Promise.all(this.processes.map((process) => process.stop('SIGKILL')));
    await removeFolder(this.folder);
  }

  private async startApiServer(): Promise<void> {
    const [store, peer, api] = await freePorts(3);
    const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
    await writeFiles(this.folder, {
      'accounts.key': privateKey.export({ type: 'pkcs8', format: 'pem' }),
      'tokens.csv': `${this.token},admin,admin,system:masters\n`,
    });
    const storeUrl = `http://${LOOPBACK}:${store!}`;
    this.url = `https://${LOOPBACK}:${api!}`;
    this.launch('etcd', {
      'listen-client-urls': storeUrl,
      'advertise-client-urls': storeUrl,
      'listen-peer-urls': `http://${LOOPBACK}:${peer!}`,
      'unsafe-no-fsync': true,
    });
    const server = this.launch('kube-apiserver', {
      'etcd-servers': storeUrl,
      'bind-address': LOOPBACK,
      'advertise-address': LOOPBACK,
      'secure-port': api!,
      'cert-dir': '.',
      'authorization-mode': 'RBAC',
      'token-auth-file': 'tokens.csv',
      'service-account-issuer': this.url,
      'service-account-key-file': 'accounts.key',
      'service-account-signing-key-file': 'accounts.key',
      'service-cluster-ip-range': '10.96.0.0/24',
      'endpoint-reconciler-type': 'none',
    });
    await server.until(() => server.output.includes('Serving securely'));
    this.agent = new Agent({ connect: { ca: await this.certificate() } });
    await eventually(() => this.send('GET', '/readyz'), { intervalMs: 250, timeoutMs: 90_000 });
  }

  private async startControllers(controllers: string): Promise<void> {
    const cluster = { server: this.url, 'certificate-authority': 'apiserver.crt' };
    const kubeconfig = {
      apiVersion: 'v1',
      kind: 'Config',
      'current-context': 'test',
      clusters: [{ name: 'test', cluster }],
      users: [{ name: 'test', user: { token: this.token } }],
      contexts: [{ name: 'test', context: { cluster: 'test', user: 'test' } }],
    };
    await writeFiles(this.folder, { kubeconfig: JSON.stringify(kubeconfig) });
    this.launch('kube-controller-manager', {
      kubeconfig: 'kubeconfig',
      controllers,
      'leader-elect': false,
      'secure-port': 0,
    });
  }

  private launch(name: string, flags: Record<string, string | number | boolean>): TestProcess {
    const args = Object.entries(flags).map(([flag, value]) => `--${flag}=${String(value)}`);
    const process = new TestProcess(tool(name), args, { cwd: this.folder });
    this.processes.push(process);
    return process;
  }
}
