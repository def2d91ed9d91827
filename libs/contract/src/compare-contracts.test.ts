import { describe, expect, it } from 'vitest';
import type { JsonObject } from '#json';
import { compareContracts } from './compare-contracts.js';
import { isBreaking } from './compare/change.js';
import type { Contract } from './contract.js';
import { parseSkill } from './parse/parse-skill.js';

function contract(keys: JsonObject): Contract {
  const front = {
    name: 'send_mail',
    description: 'Send a mail to people.',
    effect: 'read',
    input_schema: { to: 'string' },
    ...keys,
  };
  const files = Object.entries({
    'SKILL.md': `---\n${JSON.stringify(front)}\n---\n`,
    'handler.js': '',
  }).map(([path, text]) => ({
    path,
    sha256: '0'.repeat(64),
    base64: btoa(text),
  }));
  const parsed = parseSkill({ folder: 'send_mail', files });
  if (!parsed.contract) throw new Error(JSON.stringify(parsed.problems));
  return parsed.contract;
}

function summary(before: JsonObject, after: JsonObject): string[] {
  return compareContracts(contract(before), contract(after)).map(
    ({ severity, area, path }) => `${severity} ${area} ${path}`,
  );
}

const write = { effect: 'write' };

describe('compareContracts', () => {
  it('finds nothing in a new version number', () => {
    expect(summary({ version: '1.2.0' }, { version: '1.3.0' })).toEqual([]);
  });

  it('names /to when a list of strings becomes one string', () => {
    const before = contract({ input_schema: { to: { type: 'array', items: { type: 'string' } } } });
    expect(compareContracts(before, contract({}))).toEqual([
      {
        severity: 'breaking',
        area: 'input',
        path: '/to',
        message:
          '/to was a list of strings and is now a string: callers that send a list will be refused',
      },
    ]);
  });

  it.each<[string, JsonObject, JsonObject]>([
    [
      'access permissions',
      { permissions: ['mail:send'] },
      { permissions: ['mail:send', 'mail:bulk'] },
    ],
    ['access internal', {}, { internal: true }],
    ['access requires_user', {}, { requires_user: true }],
    ['access approval', { ...write, approval: 'none' }, write],
    ['access approval', { approval: 'none' }, { approval: 'operator' }],
    [
      'access risk',
      { ...write, approval: 'operator' },
      { ...write, approval: 'operator', risk: 'high' },
    ],
    ['behaviour effect', { approval: 'none' }, { ...write, approval: 'none' }],
    ['behaviour idempotent', { ...write, idempotent: true }, write],
    ['output output_schema', { output_schema: { id: 'string' } }, {}],
  ])('takes a change of %s for breaking one way only', (place, lenient, strict) => {
    expect(summary(lenient, strict)).toEqual([`breaking ${place}`]);
    expect(summary(strict, lenient)).toEqual([`compatible ${place}`]);
  });

  it('sees the approval that a read turned write needs without saying so', () => {
    expect(summary({}, write)).toEqual(
      expect.arrayContaining(['breaking behaviour effect', 'breaking access approval']),
    );
  });

  it('accepts spelling out the approval that was needed already', () => {
    expect(summary(write, { ...write, approval: 'user' })).toEqual(['compatible access approval']);
  });

  it('lists the harmless changes too, after the others', () => {
    const after = {
      description: 'Send a mail to anyone.',
      domain: 'mail',
      timeout_ms: 1234,
      fallback: { cache: '1h' },
      errors: { BOUNCED: { message: 'It came back.' } },
      requires_user: true,
    };
    expect(summary({}, after)).toEqual([
      'breaking access requires_user',
      'compatible errors errors.BOUNCED',
      'compatible behaviour domain',
      'compatible behaviour timeout_ms',
      'compatible behaviour fallback',
      'compatible docs description',
    ]);
  });
});

describe('isBreaking', () => {
  it('counts what is undecided', () => {
    expect(isBreaking([{ severity: 'compatible' }])).toBe(false);
    expect(isBreaking([{ severity: 'compatible' }, { severity: 'undecided' }])).toBe(true);
  });
});

describe('a weakened safeguard', () => {
  const amount = (keys: JsonObject) => ({ input_schema: { cents: { type: 'integer', ...keys } } });
  const weakened = (before: JsonObject, after: JsonObject): string[] =>
    compareContracts(contract(before), contract(after)).flatMap(({ weakens }) => weakens ?? []);

  it.each<[string[], JsonObject, JsonObject]>([
    [['risk', 'approval'], { risk: 'high' }, {}],
    [['approval'], write, { ...write, approval: 'none' }],
    [['approval'], { ...write, approval: 'operator' }, write],
    [['write', 'approval'], write, {}],
    [['single_run'], write, { ...write, idempotent: true }],
    [['permissions'], { permissions: ['mail:send'] }, {}],
    [['internal'], { internal: true }, {}],
    [['end_user'], { requires_user: true }, {}],
    [['input_limit'], amount({ maximum: 100 }), amount({ maximum: 9900 })],
    [['input_limit'], amount({ minimum: 1 }), amount({})],
    [['masking'], amount({ sensitive: true }), amount({})],
    [['load_limit'], { rate_limit: { user: '10/min' } }, { rate_limit: { user: '990/min' } }],
    [['load_limit'], { rate_limit: { user: '10/min' } }, {}],
    [['sandbox'], {}, { secrets: ['TOKEN'] }],
    [['rollout'], { critical: true }, {}],
  ])('is marked as %j, and its reverse is not', (safeguards, stricter, weaker) => {
    expect(weakened(stricter, weaker).sort()).toEqual(safeguards.toSorted());
    expect(weakened(weaker, stricter)).toEqual([]);
  });
});
