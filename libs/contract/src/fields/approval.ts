import { type ApprovalRule, approvalRulesOf, isAlwaysAsked, unmetRules } from '../approver.js';
import { both, type Versions } from '../compare/difference.js';
import type { Contract } from '../contract.js';
import { Scope } from '../pipeline/scope.js';
import type { Entry } from '../reading/entry.js';
import { compact, readList } from '../reading/values.js';
import { type Fields, type SkillReader, validInputSchema } from './field.js';
import { readCondition } from './implementation/step-mappings.js';
import { record } from './record.js';
import { choice, duration } from './value-types.js';

const MAX_RULES = 5;
const WORD = choice('none', 'user', 'operator');
const APPROVER = choice('user', 'operator');
const RULE = record({
  by: { ...APPROVER, suggested: 'operator' },
  if: {
    description: 'An expression on `input` and `user`. Without it, every call needs the approval.',
    schema: { type: 'string' },
    read: (entry, skill) => readCondition(entry, Scope.ofCall(validInputSchema(skill))),
  },
  expires: { description: 'How long it can be granted and used, up to `30d`.', ...duration },
});

export const APPROVAL_FIELD = {
  description:
    'Who must [approve](../guides/approvals.md) each call: `none`, `user`, `operator`, or a list of approvals that are needed in order. An item may be `{ by, if, expires }`.',
  schema: {
    anyOf: [
      WORD.schema,
      RULE.schema,
      {
        type: 'array',
        minItems: 1,
        maxItems: MAX_RULES,
        items: { anyOf: [APPROVER.schema, RULE.schema] },
      },
    ],
  },
  read: readApproval,
  defaultText: '`user` for a write, otherwise `none`',
  wrongNames: ['requires_approval'],
  change: {
    area: 'access',
    dependsOnOthers: true,
    breaks: newApproval,
    weakens: ['approval', needsLessApproval],
  },
} satisfies Fields['approval'];

function readApproval(entry: Entry, skill: SkillReader): Contract['approval'] {
  if (!entry.isMap && !Array.isArray(entry.value)) return WORD.read(entry);
  const count = entry.items().length;
  if (count === 0 || count > MAX_RULES) {
    entry.refuse(`has ${count} approvals. Write 1 to ${MAX_RULES}, or \`none\`.`);
  }
  const rules = readList(entry, (item) => readRule(item, skill));
  if (entry.faulty) return undefined;

  const needed = approvalRulesOf({
    approval: rules,
    risk: skill.get('risk'),
    effect: skill.get('effect'),
  });
  rules.forEach((rule, index) => {
    if (needed.includes(rule)) return;
    const cause = `has no effect, as \`risk: high\` makes the ${rule.by} approve every call.`;
    entry.items()[index]?.get('if').warn(`${cause} Remove one of them.`);
  });
  return rules;
}

function readRule(entry: Entry, skill: SkillReader): ApprovalRule | undefined {
  const keys = entry.isMap ? RULE.read(entry, skill) : undefined;
  const by = keys ? keys.by : APPROVER.read(entry);
  return by && compact({ by, if: keys?.if, expires_ms: keys?.expires });
}

/** A changed condition breaks nobody, as callers must be ready for that approver already. */
function newApproval(contracts: Versions<Contract>): string | false {
  const { before, after } = both(contracts, (contract) => approvalRulesOf(contract));
  const approvers = before.map(({ by }) => by);
  const added =
    unmetRules(after, approvers)[0] ??
    after.find(({ by }) => isAlwaysAsked(after, by) && !isAlwaysAsked(before, by));
  if (!added) return false;
  return `calls will wait for the approval of ${added.by === 'user' ? 'the end user' : 'an operator'}`;
}

/** A rule is kept if one that applies as often takes its place. An operator may replace the user. */
function needsLessApproval(contracts: Versions<Contract>): boolean {
  const { before, after } = both(contracts, (contract) => approvalRulesOf(contract));
  const spare = after.toSorted(leastStrictFirst);
  return !before.toSorted(leastStrictFirst).every((rule) => {
    const index = spare.findIndex(
      (each) =>
        (each.by === rule.by || each.by === 'operator') &&
        (each.if === undefined || each.if === rule.if),
    );
    return index !== -1 && spare.splice(index, 1);
  });
}

function leastStrictFirst(a: ApprovalRule, b: ApprovalRule): number {
  const rankOf = (rule: ApprovalRule): number =>
    (rule.by === 'operator' ? 2 : 0) + (rule.if === undefined ? 1 : 0);
  return rankOf(a) - rankOf(b);
}
