import { existsSync } from 'node:fs';
import { z } from 'zod';
import { matching, oneOf } from '../setting-types.js';

export const S3_LOCATION = /^s3:\/\/[a-z0-9][a-z0-9.-]{2,62}(\/[\w=-][\w.=-]*)*\/?$/;
const ENDPOINT = /^https?:\/\/[^\s@/?#]+\/?$/;

/** @settings S3 */
export const S3_SETTINGS = {
  /** The address of another S3 server than Amazon's. */
  s3Endpoint: matching(
    ENDPOINT,
    'must be an address such as https://s3.example.com, with no bucket or key',
  ).optional(),
  /** The bucket's region. One that starts with `cn-` selects AWS China. */
  s3Region: matching(/^[\w-]+$/, 'must be a region, such as eu-west-1').default('us-east-1'),
  /** Whether the bucket's name goes in the path or, with `virtual`, in the host name. */
  s3Addressing: oneOf(['auto', 'path', 'virtual']).default('auto'),
  /** A key that may put and get objects, and for attachments delete them. S3 needs a key or a role. */
  s3AccessKeyId: z.string().default(''),
  /** The secret of that key. */
  s3SecretAccessKey: z.string().default(''),
  /** A role to assume by web identity, in place of a key. */
  s3RoleArn: z.string().optional(),
  /** The file with the token that lets the service assume that role. */
  s3WebIdentityTokenFile: z.string().default(''),
  /** Where the role is assumed. @default Amazon's, for the region */
  s3StsEndpoint: matching(
    ENDPOINT,
    'must be an address such as https://sts.example.com',
  ).optional(),
};

export type S3Settings = z.output<z.ZodObject<typeof S3_SETTINGS>>;

export function isS3Url(location = ''): boolean {
  return location.startsWith('s3://');
}

/** `location` is where the service is told to store something, which need not be S3. */
export function* s3Problems(
  config: S3Settings,
  location?: string,
): Generator<[keyof S3Settings, string]> {
  if (config.s3RoleArn !== undefined) {
    const expected = 'must name the file that holds the token for SKILLBUS_S3_ROLE_ARN';
    if (!existsSync(config.s3WebIdentityTokenFile)) yield ['s3WebIdentityTokenFile', expected];
  } else if (isS3Url(location)) {
    const expected = 'must be set for a bucket in S3, unless SKILLBUS_S3_ROLE_ARN is';
    if (!config.s3AccessKeyId) yield ['s3AccessKeyId', expected];
    if (!config.s3SecretAccessKey) yield ['s3SecretAccessKey', expected];
  }
}
