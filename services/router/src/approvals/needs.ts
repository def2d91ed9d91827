import semver from 'semver';
import {
  type ApprovalRule,
  approvalRulesOf,
  type Approver,
  ruleApplies,
  unmetRules,
} from '#contract';
import { canonicalJson, isJsonObject, type Json } from '#json';
import { type JobStepId, userScopeOf } from '#protocol';
import { sha256 } from '#service-kit';
import { stepPathOf, type ValidCall } from '../call/call.js';
import type { StoredApproval } from './approval.js';

/** The approvals that a call needs, or an `approve` step of a job. */
export interface Need {
  call: ValidCall;
  rules: [ApprovalRule, ...ApprovalRule[]];
  job?: JobStepId;
  /** An `approve` step's own words. Otherwise the person is shown the call's input. */
  question?: string;
}

/** A call whose skill asks for no approval needs the user's for a second run. */
export function needOf(call: ValidCall): Need {
  const [first = { by: 'user' }, ...later] = rulesFor(call);
  return { call, rules: [first, ...later], job: jobStepOf(call) };
}

/** The rules that apply. A user's confirmation covers nested calls too, and a replay needs none. */
export function rulesFor(call: ValidCall): ApprovalRule[] {
  const isConfirmed = call.replayOf ?? (call.parent && call.approval);
  return approvalRulesOf(call.skill.contract, call.key).filter(
    (rule) => !(isConfirmed && rule.by === 'user') && ruleApplies(rule, call),
  );
}

export function hasNeededApproval(call: ValidCall): boolean {
  const { approval } = call;
  const given = approval && hasOwnApproval(call) ? (approval.given ?? withUser(approval)) : [];
  return unmetRules(rulesFor(call), given).length === 0;
}

/** False if the approval is its parent's. An operator's approval covers one skill only. */
export function hasOwnApproval(call: ValidCall): boolean {
  if (!call.approval || !call.parent) return call.approval !== undefined;
  return call.approval.step !== undefined && call.approval.step === jobStepOf(call)?.step;
}

/** Who has agreed once this approval is granted. */
export function approversOf(approval: StoredApproval): Approver[] {
  const { earlier, approver } = approval;
  return earlier ? [...earlier.map((each) => each.approver), approver] : withUser(approval);
}

/** Release 0.1.0 asked an operator in the user's place, and what it stored stays valid. */
function withUser({ approver }: { approver: Approver }): Approver[] {
  return ['user', approver];
}

export function nextRuleOf({ rules }: Need, approval: StoredApproval): ApprovalRule | undefined {
  return unmetRules(rules, approversOf(approval))[0];
}

export function jobStepOf(call: ValidCall): JobStepId | undefined {
  const { jobId: id, parent } = call;
  if (id === undefined || parent?.role !== 'step') return undefined;
  return { id, step: stepPathOf(call) ?? parent.step };
}

/** What an approval is valid for. That is any version of one major, as those are compatible. */
export function bindingOf(
  { call, job }: Need,
  { approver, unknown_fields }: Pick<StoredApproval, 'approver' | 'unknown_fields'>,
): string {
  const { name, version } = call.skill.contract;
  const input = without(call.sent.value, unknown_fields);
  const user = userScopeOf(call) ?? null;
  const bound = [call.key.caller.id, user, name, semver.major(version), approver, input];
  if (job) bound.push([job.id, job.step]);
  return sha256(canonicalJson(bound));
}

export function isFor(need: Need, approval: StoredApproval): boolean {
  return approval.binding === bindingOf(need, approval);
}

function without(input: Json, fields: string[] | undefined): Json {
  if (!fields || !isJsonObject(input)) return input;
  return Object.fromEntries(Object.entries(input).filter(([name]) => !fields.includes(name)));
}
