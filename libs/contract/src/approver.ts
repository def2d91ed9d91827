import type { Contract } from './contract.js';

/** The end user, who confirms through the agent's host, or an operator with their own key. */
export type Approver = 'user' | 'operator';

/** One approval that a call may need. */
export interface ApprovalRule {
  by: Approver;
  /** An expression on `input` and `user`. Absent: every call needs the approval. */
  if?: string;
  /** Absent: the routers' setting, or in a job the time that it has left. */
  expires_ms?: number;
}

type Safeguards = Pick<Contract, 'risk' | 'effect' | 'approval'>;

/** The approvals that a call may need, in order. An unattended key skips only the user's. */
export function approvalRulesOf(
  contract: Safeguards,
  { unattended } = { unattended: false },
): ApprovalRule[] {
  const rules = contract.risk === 'high' ? highRiskRulesOf(contract) : writtenRulesOf(contract);
  return unattended ? rules.filter(({ by }) => by !== 'user') : rules;
}

/** The highest approver that a call may need, if it may need one. */
export function approverOf(
  contract: Safeguards,
  key?: { unattended: boolean },
): Approver | undefined {
  const rules = approvalRulesOf(contract, key);
  return rules.some(({ by }) => by === 'operator') ? 'operator' : rules[0]?.by;
}

/** Each operator's approval meets one rule. The user is asked once, whatever the number of rules. */
export function unmetRules(rules: ApprovalRule[], given: Approver[]): ApprovalRule[] {
  let operators = given.filter((by) => by === 'operator').length;
  return rules.filter(({ by }) => (by === 'user' ? !given.includes(by) : operators-- <= 0));
}

function writtenRulesOf({ effect, approval }: Safeguards): ApprovalRule[] {
  const written = approval ?? (effect === 'write' ? 'user' : 'none');
  if (Array.isArray(written)) return written;
  return written === 'none' ? [] : [{ by: written }];
}

/** Every call needs an operator. A write needs its user first, unless it names operators alone. */
function highRiskRulesOf(contract: Safeguards): ApprovalRule[] {
  const written = writtenRulesOf(contract);
  const skipsUser =
    contract.effect === 'read' ||
    (isAlwaysAsked(written, 'operator') && written.every(({ by }) => by === 'operator'));
  return alwaysAsking(skipsUser ? written : alwaysAsking(written, 'user'), 'operator');
}

export function isAlwaysAsked(rules: ApprovalRule[], by: Approver): boolean {
  return rules.some((rule) => rule.by === by && rule.if === undefined);
}

function alwaysAsking(rules: ApprovalRule[], by: Approver): ApprovalRule[] {
  if (isAlwaysAsked(rules, by)) return rules;
  const first = rules.find((rule) => rule.by === by);
  if (first) return rules.map((rule) => (rule === first ? { ...rule, if: undefined } : rule));
  return by === 'user' ? [{ by }, ...rules] : [...rules, { by }];
}
