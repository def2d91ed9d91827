import { describe, expect, test } from 'vitest';
import { addressFault, allows, parseDestination, parseHostRule } from '#service-kit';
import { HostPolicy } from './host-policy.js';

// These are plain functions: nothing here is looked up or connected to.
const rules = (...texts: string[]) => texts.map((text) => parseHostRule(text)!);

describe('a host rule', () => {
  test.each([
    ['shop.test', 'shop.test', 443, true],
    ['shop.test', 'SHOP.test.', 8080, true],
    ['shop.test', 'api.shop.test', 443, false],
    ['shop.test', 'shop.test.other.test', 443, false],
    ['shop.test:443', 'shop.test', 443, true],
    ['shop.test:443', 'shop.test', 80, false],
    ['*.shop.test', 'a.b.shop.test', 443, true],
    ['*.shop.test', 'shop.test', 443, false],
    ['*.shop.test', 'myshop.test', 443, false],
    ['127.0.0.1', '0x7f.1', 80, true],
    ['127.0.0.1', 'localhost', 80, false],
    ['[::1]:80', '0:0:0:0:0:0:0:1', 80, true],
  ])('%s, asked for %s:%d, says %s', (rule, host, port, expected) => {
    expect(allows(rules(rule), parseDestination(host, port)!)).toBe(expected);
  });

  test.each([
    ['shop.test', 'shop.test:443', true],
    ['shop.test:443', 'shop.test', false],
    ['shop.test', '*.shop.test', false],
    ['*.shop.test', '*.shop.test', true],
    ['*.shop.test', '*.eu.shop.test', true],
  ])('%s covers all of %s: %s', (rule, other, expected) => {
    expect(allows(rules(rule), parseHostRule(other)!)).toBe(expected);
  });

  test.each([
    ['other.test/.shop.test', 80],
    ['other.test#.shop.test', 80],
    ['me@shop.test', 80],
    ['*.shop.test', 80],
    ['shop.test', 0],
    ['shop.test', 70_000],
    ['shop.test', NaN],
  ])('%s:%d is no destination', (host, port) => {
    expect(parseDestination(host, port)).toBeUndefined();
  });
});

describe('an address', () => {
  test.each([
    ['shop.test', '192.0.2.7', 'fine'],
    ['shop.test', '10.0.0.7', 'fine'],
    ['localhost', '127.0.0.1', 'fine'],
    ['localhost', '::1', 'fine'],
    ['127.0.0.1', '127.0.0.1', 'fine'],
    ['shop.test', '127.0.0.9', 'loopback'],
    ['shop.test', '0.0.0.0', 'loopback'],
    ['shop.test', '::1', 'loopback'],
    ['shop.test', '::ffff:127.0.0.1', 'loopback'],
    ['shop.test', '169.254.7.7', 'link-local'],
    ['169.254.7.7', '169.254.7.7', 'link-local'],
    ['[::ffff:a9fe:707]', '::ffff:a9fe:707', 'link-local'],
    ['localhost', 'fe80::7%eth0', 'link-local'],
  ])('of %s, %s, is %s', (host, address, verdict) => {
    expect(addressFault({ host, port: 80 }, address, []) ?? 'fine').toContain(verdict);
  });

  test('is allowed once the operator lists it, and not for listing its name', () => {
    const shop = { host: 'shop.test', port: 80 };
    expect(addressFault(shop, '127.0.0.1', rules('127.0.0.1:80'))).toBeUndefined();
    expect(addressFault(shop, '127.0.0.1', rules('127.0.0.1:81', 'shop.test'))).toBeDefined();
  });

  test('that is refused is dropped from what a name resolves to', () => {
    const resolve = (...addresses: string[]): unknown => {
      const found = addresses.map((address) => ({ address, family: 4 }));
      const lookup = new HostPolicy({}).lookupFor({ host: 'shop.test', port: 80 }, (_, __, done) =>
        done(null, found),
      );
      let result: unknown;
      lookup('shop.test', { all: true }, (error, usable) => (result = error?.message ?? usable));
      return result;
    };
    expect(resolve('127.0.0.1', '192.0.2.7')).toEqual([{ address: '192.0.2.7', family: 4 }]);
    expect(resolve('127.0.0.1')).toMatch(/loopback.*SKILLBUS_ALLOWED_HOSTS/);
  });
});

test('a list that is not of hosts stops the executor, naming its variable', () => {
  expect(() => new HostPolicy({ SKILLBUS_HOSTS_FOR_KEY: 'https://shop.test' })).toThrow(
    /^SKILLBUS_HOSTS_FOR_KEY must/,
  );
});
