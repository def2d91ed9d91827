import type { S3Settings } from './settings.js';

/** Alibaba's OSS, Tencent's COS and Huawei's OBS refuse a bucket's name in the path. */
const VIRTUAL_HOSTED_ONLY = /\.(aliyuncs|myqcloud|myhuaweicloud)\.com$/;

/** The address of `s3://bucket/prefix`, with no slash at its end. */
export function baseUrlOf(location: string, settings: S3Settings): string {
  const { s3Endpoint, s3Region, s3Addressing } = settings;
  const [bucket = '', ...prefix] = location.slice('s3://'.length).split('/').filter(Boolean);
  const { protocol, host, hostname } = new URL(s3Endpoint ?? amazonUrl('s3', s3Region));

  // Amazon's certificate does not cover a host name made from a bucket with dots.
  const prefersHost =
    s3Endpoint === undefined ? !bucket.includes('.') : VIRTUAL_HOSTED_ONLY.test(hostname);
  const isInHost = s3Addressing === 'auto' ? prefersHost : s3Addressing === 'virtual';
  const root = isInHost ? `${bucket}.${host}` : `${host}/${bucket}`;
  return [`${protocol}//${root}`, ...prefix].join('/');
}

export function amazonUrl(service: 's3' | 'sts', region: string): string {
  return `https://${service}.${region}.amazonaws.com${region.startsWith('cn-') ? '.cn' : ''}`;
}
