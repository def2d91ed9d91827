import { expect, test } from 'vitest';
import { hostRulesIn } from './hosts.js';
import { publicAddressFault } from './public-fetcher.js';

// A plain function: nothing here is looked up or connected to.
test.each([
  ['app.test', '93.184.215.14', '', true],
  ['app.test', '10.1.2.3', '', false],
  ['app.test', '::ffff:10.1.2.3', '', false],
  ['app.test', 'fd00::1', '', false],
  ['app.test', '10.1.2.3', 'app.test', true],
  ['app.test', '127.0.0.1', 'app.test', false],
  ['app.test', '169.254.1.1', 'app.test', false],
  ['localhost', '127.0.0.1', '', false],
  ['localhost', '127.0.0.1', '127.0.0.1', true],
])('%s at %s, with the list %j, may be fetched: %s', (host, address, HOSTS, isAllowed) => {
  const fault = publicAddressFault({ host, port: 443 }, address, hostRulesIn({ HOSTS }, 'HOSTS'));
  expect(fault === undefined).toBe(isAllowed);
});
