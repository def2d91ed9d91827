import { describe, expect, it } from '@jest/globals';
import { type Environment, loadConfig } from '#runtime';
import { AuditConfig } from './audit.config.js';

const SKILLBUS_WEBHOOK_URL = 'http://127.0.0.1/hook?token=a@b';

function load(env: Environment): AuditConfig {
  return loadConfig(AuditConfig, { SKILLBUS_AUDIT_DATABASE: 'audit.db', ...env });
}

describe("the audit service's settings", () => {
  it.each<[string, Environment]>([
    ['SKILLBUS_AUDIT_DATABASE', { SKILLBUS_AUDIT_DATABASE: undefined }],
    ['SKILLBUS_AUDIT_DATABASE', { SKILLBUS_AUDIT_DATABASE: ':memory:' }],
    ['SKILLBUS_AUDIT_DATABASE', { SKILLBUS_AUDIT_DATABASE: 'postgres://127.0.0.1/audit' }],
    ['SKILLBUS_WEBHOOK_URL', { SKILLBUS_WEBHOOK_URL: '127.0.0.1/hook' }],
    ['SKILLBUS_WEBHOOK_URL', { SKILLBUS_WEBHOOK_URL: 'http://user:password@127.0.0.1/' }],
    ['SKILLBUS_WEBHOOK_FORMAT', { SKILLBUS_WEBHOOK_FORMAT: 'teams' }],
    ['SKILLBUS_WEBHOOK_SECRET', { SKILLBUS_WEBHOOK_URL }],
    ['SKILLBUS_WEBHOOK_SECRET', { SKILLBUS_WEBHOOK_URL, SKILLBUS_WEBHOOK_SECRET: 'short' }],
    [
      'SKILLBUS_WEBHOOK_SECRET',
      { SKILLBUS_WEBHOOK_URL, SKILLBUS_WEBHOOK_SECRET: 'whsec_not base64 at all' },
    ],
    ['SKILLBUS_INCIDENT_FAILURES', { SKILLBUS_INCIDENT_FAILURES: '1' }],
  ])('name %s when given %j', (variable, env) => {
    expect(() => load(env)).toThrow(`${variable} must`);
  });

  it('need no secret for Slack, whose URL is one', () => {
    const config = load({ SKILLBUS_WEBHOOK_URL, SKILLBUS_WEBHOOK_FORMAT: 'slack' });
    expect(config.webhookUrl).toBe(SKILLBUS_WEBHOOK_URL);
  });
});
