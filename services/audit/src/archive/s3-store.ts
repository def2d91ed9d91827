import { hash } from 'node:crypto';
import { AwsClient } from 'aws4fetch';
import type { AuditConfig } from '../audit.config.js';
import type { ArchiveStore } from './store.js';

export type S3Settings = Pick<AuditConfig, Extract<keyof AuditConfig, `s3${string}`>>;

/** It signs with the configured key alone, and asks no other service for credentials. */
export class S3Store implements ArchiveStore {
  private readonly client: AwsClient;
  private readonly base: string;

  constructor(
    location: string,
    settings: S3Settings,
    private readonly stopping: AbortSignal,
  ) {
    this.base = baseUrlOf(location, settings);
    this.client = new AwsClient({
      service: 's3',
      region: settings.s3Region,
      accessKeyId: settings.s3AccessKeyId,
      secretAccessKey: settings.s3SecretAccessKey,
      // The next round tries again.
      retries: 0,
    });
  }

  async put(name: string, content: Buffer): Promise<void> {
    // The server checks both, and a bucket with Object Lock insists on the first.
    const headers = {
      'Content-MD5': hash('md5', content, 'base64'),
      'X-Amz-Content-Sha256': hash('sha256', content),
    };
    await this.send(name, { method: 'PUT', headers, body: content });
  }

  get(name: string): Promise<Buffer> {
    return this.send(name, { method: 'GET' });
  }

  private async send(name: string, request: RequestInit & { method: string }): Promise<Buffer> {
    const options = { ...request, redirect: 'manual', signal: this.stopping } as const;
    const response = await this.client
      .fetch(`${this.base}/${name}`, options)
      .catch((error: unknown) => {
        const reason = String((error as Error).cause ?? error);
        throw new Error(`Cannot reach ${this.base}: ${reason}`, { cause: error });
      });
    const body = Buffer.from(await response.arrayBuffer());
    if (response.ok) return body;
    // The rest of an error's body can quote the signed request.
    const code = /<Code>(\w+)<\/Code>/.exec(body.toString())?.[1] ?? response.statusText;
    throw new Error(`${request.method} ${this.base}/${name} got ${response.status} ${code}`);
  }
}

export function baseUrlOf(location: string, { s3Endpoint, s3Region }: S3Settings): string {
  const [bucket = '', ...prefix] = location.slice('s3://'.length).split('/').filter(Boolean);
  const amazon = `s3.${s3Region}.amazonaws.com`;
  // Amazon's certificate does not cover a host name made from a bucket with dots.
  if (s3Endpoint === undefined && !bucket.includes('.')) {
    return [`https://${bucket}.${amazon}`, ...prefix].join('/');
  }
  return [s3Endpoint?.replace(/\/$/, '') ?? `https://${amazon}`, bucket, ...prefix].join('/');
}
