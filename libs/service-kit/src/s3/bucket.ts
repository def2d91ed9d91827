import { hash } from 'node:crypto';
import { AwsV4Signer } from 'aws4fetch';
import type { ServiceName } from '#protocol';
import type { Outbound } from '../outbound/outbound.js';
import { baseUrlOf } from './address.js';
import { elementIn, S3Credentials } from './credentials.js';
import type { S3Settings } from './settings.js';

interface S3Request {
  method: string;
  headers?: Record<string, string>;
  body?: Buffer;
}

interface S3Client {
  service: ServiceName;
  outbound: Outbound;
  /** Gives the signal that ends a request. */
  signal: () => AbortSignal;
}

class NoSuchKeyError extends Error {}

/** The objects under one `s3://bucket/prefix`. It never retries: its user knows when to. */
export class S3Bucket {
  private readonly base: string;
  private readonly credentials: S3Credentials;

  constructor(
    location: string,
    private readonly settings: S3Settings,
    private readonly client: S3Client,
  ) {
    this.base = baseUrlOf(location, settings);
    this.credentials = new S3Credentials(settings, client.outbound, client.service);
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

  /** Like `get`, but gives undefined for an object that is not there. */
  find(name: string): Promise<Buffer | undefined> {
    return this.get(name).catch((error: unknown) => {
      if (error instanceof NoSuchKeyError) return undefined;
      throw error;
    });
  }

  async delete(name: string): Promise<void> {
    await this.send(name, { method: 'DELETE' });
  }

  private async send(name: string, request: S3Request): Promise<Buffer> {
    const { url, headers } = await new AwsV4Signer({
      ...request,
      ...(await this.credentials.current()),
      url: `${this.base}/${name}`,
      service: 's3',
      region: this.settings.s3Region,
    }).sign();
    const response = await this.client.outbound
      .fetch(url, { ...request, headers, redirect: 'manual', signal: this.client.signal() })
      .catch((error: unknown) => {
        const reason = String((error as Error).cause ?? error);
        throw new Error(`Cannot reach ${this.base}: ${reason}`, { cause: error });
      });
    const body = Buffer.from(await response.arrayBuffer());
    if (response.ok) return body;
    // The rest of an error's body can quote the signed request.
    const code = elementIn(body.toString(), 'Code') ?? response.statusText;
    const Fault = code === 'NoSuchKey' ? NoSuchKeyError : Error;
    throw new Fault(`${request.method} ${this.base}/${name} got ${response.status} ${code}`);
  }
}
