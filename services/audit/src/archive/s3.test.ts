import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { Lifecycle, Outbound } from '#service-kit';
import { baseUrlOf } from '../../../../libs/service-kit/src/s3/address.js';
import { removeFolder, temporaryFolder, writeFiles } from '../../../../test/support/files.js';
import { type MockUpstream, startUpstream } from '../../../../test/support/mock-upstream.js';
import { startProxy, type TestProxy } from '../../../../test/support/proxy.js';
import { AuditConfig } from '../audit.config.js';
import { openStore } from './open-store.js';

const configOf = (settings: Partial<AuditConfig>) =>
  Object.assign(new AuditConfig({ SKILLBUS_AUDIT_DATABASE: 'audit.db' }), settings);
const OSS = 'oss-cn-hangzhou.aliyuncs.com';

it.each<[string, Partial<AuditConfig>, string]>([
  ['s3://trail/prod/', {}, 'https://trail.s3.us-east-1.amazonaws.com/prod'],
  ['s3://my.trail', {}, 'https://s3.us-east-1.amazonaws.com/my.trail'],
  ['s3://trail', { s3Region: 'cn-north-1' }, 'https://trail.s3.cn-north-1.amazonaws.com.cn'],
  ['s3://trail/a/b', { s3Endpoint: 'http://127.0.0.1:8333/' }, 'http://127.0.0.1:8333/trail/a/b'],
  ['s3://trail/a', { s3Endpoint: `https://${OSS}` }, `https://trail.${OSS}/a`],
  ['s3://trail', { s3Endpoint: `https://${OSS}`, s3Addressing: 'path' }, `https://${OSS}/trail`],
])('addresses %s with %j', (location, settings, url) => {
  expect(baseUrlOf(location, configOf(settings))).toBe(url);
});

describe('with a role', () => {
  let folder: string;
  let server: MockUpstream;
  let proxy: TestProxy;
  let outbound: Outbound;

  const assumed = (
    lifeMs: number,
  ) => `<AssumeRoleWithWebIdentityResponse><AssumeRoleWithWebIdentityResult>
    <Credentials><AccessKeyId>ASIA1</AccessKeyId><SecretAccessKey>secret</SecretAccessKey>
    <SessionToken>session</SessionToken>
    <Expiration>${new Date(Date.now() + lifeMs).toISOString()}</Expiration></Credentials>
    </AssumeRoleWithWebIdentityResult></AssumeRoleWithWebIdentityResponse>`;
  const DENIED =
    '<ErrorResponse><Error><Code>AccessDenied</Code><Message>Not trusted</Message></Error></ErrorResponse>';

  beforeAll(async () => {
    folder = await temporaryFolder({ good: 'good-token', brief: 'brief-token', bad: 'bad-token' });
    server = await startUpstream(({ method, body }, response) => {
      if (method !== 'POST') return response.end();
      const token = new URLSearchParams(body).get('WebIdentityToken');
      if (token === 'bad-token') return response.writeHead(403).end(DENIED);
      return response.end(assumed(token === 'brief-token' ? 60_000 : 3_600_000));
    });
    proxy = await startProxy();
    outbound = new Outbound({ SKILLBUS_UPSTREAM_PROXY: proxy.url });
  });

  afterAll(async () => {
    proxy.close();
    await Promise.all([outbound.close(), server.close(), removeFolder(folder)]);
  });

  function storeWith(token: string) {
    const config = configOf({
      auditArchive: 's3://trail/prod',
      s3Endpoint: `http://localhost:${server.port}`,
      s3Addressing: 'virtual',
      s3RoleArn: 'arn:aws:iam::1:role/audit',
      s3WebIdentityTokenFile: join(folder, token),
      s3StsEndpoint: server.url,
    });
    return openStore(config, outbound, new Lifecycle().stopping)!;
  }

  it("assumes it once, and signs with its session for the bucket's own host", async () => {
    const store = storeWith('good');
    await store.put('a', Buffer.from('text'));
    await store.get('a');

    const object = `http://trail.localhost:${server.port}/prod/a`;
    expect(proxy.asked).toEqual([`${server.url}/`, object, object]);
    expect(server.requests[1]).toMatchObject({
      body: 'text',
      headers: {
        'x-amz-security-token': 'session',
        authorization: expect.stringContaining('Credential=ASIA1/'),
      },
    });
  });

  it('assumes it again before the session ends, with the token that the file then holds', async () => {
    const store = storeWith('brief');
    await store.get('a');
    await writeFiles(folder, { brief: 'next-token' });
    await store.get('a');
    expect(server.requests.at(-2)?.body).toContain('WebIdentityToken=next-token');
  });

  it('says why it was not allowed to', async () => {
    await expect(storeWith('bad').get('a')).rejects.toThrow(
      'SKILLBUS_S3_ROLE_ARN: STS answered 403 AccessDenied',
    );
  });
});
