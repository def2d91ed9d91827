import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { AwsClient } from 'aws4fetch';
import { freePorts, LOOPBACK } from '../../libs/processes/src/ports.js';
import { removeFolder, temporaryFolder, TestProcess } from '../support/index.js';

const BUCKET = 'trail';
const PORT_FLAGS = ['s3', 'master', 'volume', 'filer'].flatMap((part) => [
  `-${part}.port`,
  `-${part}.port.grpc`,
]);

/** SeaweedFS, from the `weed` on PATH, with one bucket. It binds to loopback and reports to nobody. */
export class S3Server {
  private constructor(
    readonly process: TestProcess,
    private readonly folder: string,
    private readonly endpoint: string,
    private readonly client: AwsClient,
  ) {}

  static async start(): Promise<S3Server> {
    const [accessKey, secretKey] = ['skillbus', randomBytes(16).toString('hex')];
    const identity = { name: 'test', credentials: [{ accessKey, secretKey }], actions: ['Admin'] };
    const folder = await temporaryFolder({ 's3.json': JSON.stringify({ identities: [identity] }) });
    const ports = await freePorts(PORT_FLAGS.length);
    const args = [
      'server',
      `-ip=${LOOPBACK}`,
      `-ip.bind=${LOOPBACK}`,
      '-master.telemetry=false',
      '-master.volumeSizeLimitMB=64',
      '-master.peers=none',
      '-volume.minFreeSpace=0',
      `-dir=${folder}`,
      '-s3',
      '-s3.config=s3.json',
      '-s3.port.iceberg=0',
      `-s3.localSocket=${join(folder, 's3.sock')}`,
      `-filer.localSocket=${join(folder, 'filer.sock')}`,
      ...PORT_FLAGS.map((flag, index) => `${flag}=${ports[index]}`),
    ];
    const env = { AWS_EC2_METADATA_DISABLED: 'true' };
    const server = new S3Server(
      new TestProcess('weed', args, { cwd: folder, env }),
      folder,
      `http://${LOOPBACK}:${ports[0]}`,
      new AwsClient({ service: 's3', accessKeyId: accessKey, secretAccessKey: secretKey }),
    );
    await server.process.until(async () => (await server.send('', { method: 'PUT' })).ok);
    return server;
  }

  variablesFor(prefix: string) {
    return {
      SKILLBUS_AUDIT_ARCHIVE: `s3://${BUCKET}/${prefix}`,
      SKILLBUS_S3_ENDPOINT: this.endpoint,
      SKILLBUS_S3_ACCESS_KEY_ID: this.client.accessKeyId,
      SKILLBUS_S3_SECRET_ACCESS_KEY: this.client.secretAccessKey,
    };
  }

  /** The contents of the archives under a prefix, in the order of their names. */
  async archives(prefix: string): Promise<Buffer[]> {
    const names = (await this.names(prefix)).filter((name) => name.endsWith('.jsonl.gz'));
    const responses = await Promise.all(names.map((name) => this.send(`/${name}`)));
    return Promise.all(responses.map(async (each) => Buffer.from(await each.arrayBuffer())));
  }

  async names(prefix: string): Promise<string[]> {
    const listing = await (await this.send(`?list-type=2&prefix=${prefix}/`)).text();
    return [...listing.matchAll(/<Key>([^<]+)<\/Key>/g)].map(([, name]) => name!).sort();
  }

  async stop(): Promise<void> {
    await this.process.stop('SIGKILL');
    await removeFolder(this.folder);
  }

  private send(path: string, request?: RequestInit): Promise<Response> {
    return this.client.fetch(`${this.endpoint}/${BUCKET}${path}`, request);
  }
}
