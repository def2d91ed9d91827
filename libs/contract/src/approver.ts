import type { Contract } from './contract.js';

/** The end user, whose word the agent's host passes on, or an operator with a key of their own. */
export type Approver = 'user' | 'operator';

/** Who must approve each call, if anyone must. Being unattended waives only the user. */
export function approverOf(
  { risk, effect, approval }: Contract,
  { unattended } = { unattended: false },
): Approver | undefined {
  if (risk === 'high' || approval === 'operator') return 'operator';
  const asksUser = approval === undefined ? effect === 'write' : approval === 'user';
  return asksUser && !unattended ? 'user' : undefined;
}
