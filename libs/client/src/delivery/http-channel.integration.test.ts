import { expect, onTestFinished, test } from 'vitest';
import { removeFolder, temporaryFolder } from '../../../../test/support/files.js';
import { makeCertificate, startTlsProxy } from '../../../../test/support/tls.js';
import { HttpChannel } from './http-channel.js';

test('a request to a server whose certificate is not trusted was not sent, and says why', async () => {
  const folder = await temporaryFolder();
  onTestFinished(() => removeFolder(folder));
  const server = await startTlsProxy(makeCertificate(folder), 'http://127.0.0.1:0');
  onTestFinished(() => server.close());

  const request = { address: 'invoke.pay', headers: {}, body: '{}' } as const;
  expect(await new HttpChannel(server.url).exchange(request, 30_000)).toEqual({
    status: 'not_delivered',
    cause: expect.stringMatching(/SELF_SIGNED_CERT.*NODE_EXTRA_CA_CERTS/) as string,
  });
});
