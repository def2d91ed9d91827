import { readFile } from 'node:fs/promises';
import type { ServiceName } from '#protocol';
import type { Outbound } from '../outbound/outbound.js';
import { amazonUrl } from './address.js';
import type { S3Settings } from './settings.js';

export interface Credentials {
  accessKeyId: string;
  secretAccessKey: string;
  sessionToken?: string;
}

const STS_TIMEOUT_MS = 30_000;
const RENEW_EARLY_MS = 5 * 60_000;

/** The configured key or role. No other source, such as a cloud's metadata service, is asked. */
export class S3Credentials {
  private session?: Credentials & { expiresAt: number };

  constructor(
    private readonly settings: S3Settings,
    private readonly outbound: Outbound,
    private readonly service: ServiceName,
  ) {}

  async current(): Promise<Credentials> {
    const { s3RoleArn, s3AccessKeyId, s3SecretAccessKey } = this.settings;
    if (!s3RoleArn) return { accessKeyId: s3AccessKeyId, secretAccessKey: s3SecretAccessKey };
    if (this.session && Date.now() < this.session.expiresAt - RENEW_EARLY_MS) return this.session;
    try {
      return (this.session = await this.assume(s3RoleArn));
    } catch (error) {
      const { message } = ((error as Error).cause ?? error) as Error;
      throw new Error(`Cannot assume SKILLBUS_S3_ROLE_ARN: ${message}`, { cause: error });
    }
  }

  private async assume(role: string): Promise<Credentials & { expiresAt: number }> {
    const { s3StsEndpoint, s3Region, s3WebIdentityTokenFile } = this.settings;
    const body = new URLSearchParams({
      Action: 'AssumeRoleWithWebIdentity',
      Version: '2011-06-15',
      RoleArn: role,
      RoleSessionName: `skillbus-${this.service}`,
      // Kubernetes replaces the token before it expires.
      WebIdentityToken: (await readFile(s3WebIdentityTokenFile, 'utf8')).trim(),
    });
    const response = await this.outbound.fetch(s3StsEndpoint ?? amazonUrl('sts', s3Region), {
      method: 'POST',
      body,
      redirect: 'manual',
      signal: AbortSignal.timeout(STS_TIMEOUT_MS),
    });
    const xml = await response.text();
    const field = (name: string): string => {
      const value = elementIn(xml, name);
      if (value !== undefined) return value;
      throw new Error(
        `STS answered ${response.status} ${elementIn(xml, 'Code') ?? `without ${name}`}`,
      );
    };
    return {
      accessKeyId: field('AccessKeyId'),
      secretAccessKey: field('SecretAccessKey'),
      sessionToken: field('SessionToken'),
      expiresAt: Date.parse(field('Expiration')),
    };
  }
}

/** For codes, keys and times, which hold nothing that XML escapes. */
export function elementIn(xml: string, name: string): string | undefined {
  return new RegExp(`<${name}>\\s*([^\\s<]+)\\s*</${name}>`).exec(xml)?.[1];
}
