import { cp, mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import {
  connect as connectNats,
  headers as natsHeaders,
  type NatsConnection,
  type NodeConnectionOptions,
} from '@nats-io/transport-node';
import { accountsConfig, generatePasswords, OPERATOR, type Passwords } from '#broker-accounts';
import { connect, type ConnectOptions, type Skillbus } from '#client';
import type { Json } from '#json';
import {
  brokerUserOf,
  generateKey,
  inboxPrefixOf,
  keyIdOf,
  type Publication,
  type Reply,
  type RequestOf,
  type ServiceName,
} from '#protocol';
import { PERSISTENT_CONNECTION } from '#transport';
import { BrokerNode } from './broker-node.js';
import { type Files, removeFolder, temporaryFolder, writeFiles } from './files.js';
import type { Variables } from './paths.js';
import { ServiceProcess } from './service-process.js';
import { domainsIn, sourcesOf } from './sources.js';

export interface MeshOptions {
  /** Written to a temporary folder, which becomes `skillsDir`. */
  skills?: Files;
  skillsDir?: string;
  /** One executor starts for each entry, so a repeat is a replica. Default: the skills' domains. */
  domains?: string[];
  /** Default: 1. */
  routers?: number;
  /** Default: 1. With 3, they form a cluster and every stream has three replicas. */
  brokers?: number;
  /** Default: false. */
  gateway?: boolean;
  /** Default: true. A test that reads no records starts sooner without it. */
  audit?: boolean;
  /** More of nats-server's configuration. */
  brokerSettings?: string;
  /** The folder of an earlier mesh's one broker, a copy of which this mesh starts with. */
  brokerData?: string;
  env?: Partial<Record<ServiceName | 'all', Variables>>;
}

/** The built services, each in its own process, around a real broker. */
export class TestMesh {
  readonly adminKey = generateKey();
  /** Always the same, so that one mesh can open another's broker data and backups. */
  readonly meshKey = '0123456789abcdef'.repeat(4);
  /** May call every skill, unattended. Its caller's name is `agent`. */
  agentKey!: string;
  admin!: Skillbus;
  agent!: Skillbus;
  /** A stock NATS connection, with the agent's key. */
  nats!: NatsConnection;
  /** One that reaches the mesh's own streams, as the broker's operator. */
  inside!: NatsConnection;
  passwords!: Passwords;
  brokers: BrokerNode[] = [];
  readonly services: ServiceProcess[] = [];
  readonly skillsDir: string;
  private readonly connections: { close(): Promise<void> }[] = [];
  private keysMade = 0;

  private constructor(
    /** Temporary; it holds all of the mesh's data. */
    readonly folder: string,
    private readonly options: MeshOptions,
  ) {
    this.skillsDir = options.skillsDir ?? join(folder, 'skills');
  }

  /** Resolves once every service is ready and the folder's skills can be called. */
  static async start(options: MeshOptions = {}): Promise<TestMesh> {
    const mesh = new TestMesh(await temporaryFolder(), options);
    try {
      await mesh.launch();
      return mesh;
    } catch (error) {
      await mesh.stop();
      throw error;
    }
  }

  /** All nodes, joined by commas. */
  get natsUrl(): string {
    return this.brokers.map((broker) => broker.url).join(',');
  }

  get httpUrl(): string {
    return this.service('gateway').url;
  }

  /** The first process of a service; for executors, the first of `domain` if one is given. */
  service(name: ServiceName, domain?: string): ServiceProcess {
    const [first] = this.replicas(name, domain);
    if (!first) throw new Error(`This mesh has no such ${name}.`);
    return first;
  }

  replicas(name: ServiceName, domain?: string): ServiceProcess[] {
    return this.services.filter(
      (service) => service.name === name && (!domain || service.env.SKILLBUS_DOMAIN === domain),
    );
  }

  /** Starts one more process, and waits until it is ready. */
  add(name: ServiceName, env: Variables = {}): Promise<ServiceProcess> {
    return this.spawn(name, env).ready();
  }

  /** Like `add`, without waiting: for a process that is expected not to become ready. */
  spawn(name: ServiceName, env: Variables = {}): ServiceProcess {
    const domain = name === 'executor' ? (env.SKILLBUS_DOMAIN ?? 'default') : undefined;
    const password = { SKILLBUS_NATS_PASSWORD: this.passwords[brokerUserOf(name, domain)]! };
    const service = ServiceProcess.spawn(name, { ...password, ...this.variablesFor(name), ...env });
    this.services.push(service);
    return service;
  }

  async keyFor(request: Partial<RequestOf<'keys.create'>> = {}): Promise<string> {
    const name = `caller-${++this.keysMade}`;
    return (await this.admin.request('keys.create', { name, ...request })).key;
  }

  /** A client for a key, or for a new one. It uses NATS unless `options.url` says otherwise. */
  async clientFor(
    key: string | Partial<RequestOf<'keys.create'>>,
    options: ConnectOptions = {},
  ): Promise<Skillbus> {
    const text = typeof key === 'string' ? key : await this.keyFor(key);
    const client = await connect({ url: this.natsUrl, key: text, ...options });
    this.connections.push(client);
    return client;
  }

  /** A stock NATS connection, made as an agent makes it. */
  connectWith(key: string): Promise<NatsConnection> {
    return this.connectAs({ token: key, inboxPrefix: inboxPrefixOf(keyIdOf(key) ?? '') });
  }

  async connectAs(options: NodeConnectionOptions): Promise<NatsConnection> {
    const servers = this.natsUrl.split(',');
    const connection = await connectNats({ ...PERSISTENT_CONNECTION, servers, ...options });
    this.connections.push(connection);
    return connection;
  }

  /** Sends exactly these bytes and headers, once, as a NATS client in any language would. */
  async request<Output = Json>(
    subject: string,
    body: string | Uint8Array,
    headers: Record<string, string> = { Authorization: `Bearer ${this.agentKey}` },
    timeout = 30_000,
  ): Promise<Reply<Output>> {
    const sent = natsHeaders();
    for (const [name, value] of Object.entries(headers)) sent.append(name, value);
    const options = { timeout, headers: sent.keys().length > 0 ? sent : undefined };
    return (await this.nats.request(subject, body, options)).json();
  }

  /** Publishes skill folders through the API. Throws at the first that is refused. */
  async publish(files: Files, options: { staged?: boolean } = {}): Promise<Publication[]> {
    const publications: Publication[] = [];
    for (const source of await sourcesOf(files)) {
      publications.push(await this.admin.request('publish', { source, ...options }));
    }
    return publications;
  }

  async stop(): Promise<void> {
    await Promise.all(this.connections.map((connection) => connection.close()));
    await Promise.all([...this.services, ...this.brokers].map((each) => each.stop('SIGKILL')));
    await removeFolder(this.folder);
  }

  private async launch(): Promise<void> {
    const { skills, skillsDir, routers = 1, brokers = 1, audit = true, gateway } = this.options;
    await mkdir(join(this.folder, 'skills'));
    await writeFiles(join(this.folder, 'skills'), skills ?? {});
    const domains =
      this.options.domains ?? ((skills ?? skillsDir) ? await domainsIn(this.skillsDir) : []);
    const executors = ['default', ...domains].map((domain) => brokerUserOf('executor', domain));
    this.passwords = generatePasswords([OPERATOR, ...executors]);
    const settings = accountsConfig(this.passwords) + (this.options.brokerSettings ?? '');
    const { brokerData } = this.options;
    if (brokerData) await cp(brokerData, join(this.folder, 'broker-1'), { recursive: true });
    this.brokers = await BrokerNode.startAll(this.folder, brokers, settings);

    this.spawn('registry');
    for (let count = 0; count < routers; count++) this.spawn('router');
    if (audit) this.spawn('audit');
    if (gateway) this.spawn('gateway');
    for (const domain of domains) this.spawn('executor', { SKILLBUS_DOMAIN: domain });
    await Promise.all(this.services.map((service) => service.ready()));

    this.inside = await this.connectAs({ user: OPERATOR, pass: this.passwords[OPERATOR] });
    this.admin = await this.clientFor(this.adminKey);
    this.agentKey = await this.keyFor({ name: 'agent', permissions: ['*'], unattended: true });
    this.agent = await this.clientFor(this.agentKey);
    this.nats = await this.connectWith(this.agentKey);
  }

  private variablesFor(name: ServiceName): Variables {
    const own: Partial<Record<ServiceName, Variables>> = {
      router: { SKILLBUS_MESH_KEY: this.meshKey },
      registry: { SKILLBUS_ADMIN_KEY: this.adminKey, SKILLBUS_MESH_KEY: this.meshKey },
      audit: { SKILLBUS_AUDIT_DATABASE: join(this.folder, 'audit.db') },
      executor: {
        SKILLBUS_SKILLS_DIR: this.skillsDir,
        SKILLBUS_CACHE_DIR: join(this.folder, 'cache'),
        SKILLBUS_ALLOWED_HOSTS: '127.0.0.1',
        // Handlers get what isolation this machine has, and run even if it has none.
        SKILLBUS_TRUSTED: 'true',
      },
    };
    return {
      SKILLBUS_NATS_URL: this.natsUrl,
      SKILLBUS_STREAM_REPLICAS: String(this.brokers.length),
      ...own[name],
      ...this.options.env?.all,
      ...this.options.env?.[name],
    };
  }
}
