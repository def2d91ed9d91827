import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import type { Json } from '#json';
import { ruleApplies } from '../approval-condition.js';
import { approvalRulesOf } from '../approver.js';
import { compareContracts } from '../compare-contracts.js';
import { contractOf, errorsOf, parse } from '../testing/skills.js';

const WRITE = 'description: Refund.\neffect: write\ninput_schema: { amount: integer }';
const ABOVE_500 = "{ by: operator, if: 'input.amount > `500`' }";

const write = (keys: string) => contractOf(`${WRITE}\n${keys}`);

describe('`approval`', () => {
  it('may be a list, and stays a word where it was one', () => {
    expect(write('approval: [user, { by: operator, if: user, expires: 48h }]').approval).toEqual([
      { by: 'user' },
      { by: 'operator', if: 'user', expires_ms: 48 * 3_600_000 },
    ]);
    expect(write('approval: operator').approval).toBe('operator');
  });

  it.each([
    ['[]', 'has 0 approvals'],
    ['[none]', 'Write one of'],
    ['[{ if: user }]', '`approval.0.by` is missing'],
    ['[{ by: operator, expires: 31d }]', 'at most 30d'],
    ['[{ by: operator, when: user }]', 'is not a known key'],
    ["[{ by: operator, if: 'input.amout > `1`' }]", 'Did you mean amount?'],
    ["[{ by: operator, if: 'input.amount > 500' }]", 'is not JMESPath'],
    ['[{ by: operator, if: steps.a }]', 'there is no such thing'],
  ])('cannot be %s', (written, fault) => {
    expect(errorsOf(parse(`${WRITE}\napproval: ${written}`)).join()).toContain(fault);
  });

  it.each([
    ['', 'user operator'],
    ['approval: none', 'user operator'],
    ['approval: user', 'user operator'],
    ['approval: operator', 'operator'],
    ['approval: { by: operator, expires: 2d }', 'operator'],
    [`approval: [${ABOVE_500}]`, 'user operator'],
    [`approval: [user, operator, ${ABOVE_500}]`, 'user operator operator?'],
  ])('of a high-risk write with %j asks %s', (keys, asked) => {
    const contract = write(`risk: high\n${keys}`);
    const rules = approvalRulesOf(contract).map((rule) => rule.by + (rule.if ? '?' : ''));
    expect(rules.join(' ')).toBe(asked);
    expect(approvalRulesOf(contract, { unattended: true })[0]).toMatchObject({ by: 'operator' });
  });

  it('warns of a condition that `risk: high` overrides', () => {
    const { problems } = parse(`${WRITE}\nrisk: high\napproval: [user, ${ABOVE_500}]`);
    expect(problems).toMatchObject([
      { severity: 'warning', message: expect.stringContaining('has no effect') },
    ]);
  });

  it.each([
    ['user', `[user, ${ABOVE_500}]`, 'breaking', undefined],
    [`[user, ${ABOVE_500}]`, '[user, operator]', 'breaking', undefined],
    ['[user, operator]', `[user, ${ABOVE_500}]`, 'compatible', 'approval'],
    ['[user, operator]', 'operator', 'compatible', 'approval'],
    [`[${ABOVE_500}]`, `[${ABOVE_500.replace('500', '900')}]`, 'compatible', 'approval'],
    ['user', 'operator', 'breaking', undefined],
    ['user', '[user]', 'compatible', undefined],
  ])('changed from %s to %s is %s, and weakens: %s', (before, after, severity, weakens) => {
    const changes = compareContracts(write(`approval: ${before}`), write(`approval: ${after}`));
    expect(changes).toMatchObject([{ severity, weakens }]);
  });
});

describe("an approval's condition", () => {
  const applies = (condition: string, input: Json, unknownFields?: string[]) =>
    ruleApplies({ by: 'operator', if: condition }, { input, user: 'u1', unknownFields });

  it.each(['input.amount > `500`', '!(input.amount <= `500`)', '`500` < input.amount'])(
    '%s spares only a number of at most 500',
    (condition) => {
      const property = fc.property(fc.oneof(fc.jsonValue(), fc.nat(1000)), (amount) => {
        const isSmall = typeof amount === 'number' && amount <= 500;
        expect(applies(condition, { amount: amount as Json })).toBe(!isSmall);
      });
      fc.assert(property, { seed: 1 });
    },
  );

  it.each<[string, Json, boolean]>([
    ['input.amount > `500`', {}, true],
    ['input.amount == `500`', { amount: '500' }, true],
    ["input.date > '2027'", { date: '2020' }, true],
    ["input.kind == 'cash'", { kind: 'card' }, false],
    ['input.amount != `null` && input.amount > `500`', {}, false],
    ['length(input.items) > `3`', { items: 7 }, true],
    [
      'length(input.items[?price > `500`]) > `0`',
      { items: [{ price: 1 }, { price: '900' }] },
      true,
    ],
    ['length(input.items[?price > `500`]) > `0`', { items: [{ price: 1 }] }, false],
    ['contains(`[1, 2]`, input.zone)', { zone: '1' }, true],
    ['contains(`[1, 2]`, input.zone)', { zone: 3 }, false],
    ["user != 'u1'", {}, false],
    ['input.urgent', {}, false],
  ])('%s, on %j, applies: %s', (condition, input, expected) => {
    expect(applies(condition, input)).toBe(expected);
  });

  it.each([
    ['input.booking', true],
    ['input.may_have_a_default', true],
    ['input.booking.price != `null`', true],
    ['input.tags[?$.input.booking]', true],
    ["contains(keys(input), 'booking')", true],
    ['length(input.*) > `5`', true],
    ['length(@) > `5`', true],
    ['input.amount > `500`', false],
    ['$.input.amount > `500`', false],
  ])('%s, before `booking` is known, applies: %s', (condition, expected) => {
    const input = { amount: 1, tags: ['a'] };
    expect(applies(condition, input)).toBe(false);
    expect(applies(condition, input, ['booking'])).toBe(expected);
  });
});
