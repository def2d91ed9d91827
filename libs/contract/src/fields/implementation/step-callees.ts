import { approvalRulesOf, approverOf, isAlwaysAsked } from '../../approver.js';
import type { CallStep, Contract } from '../../contract.js';
import { quoteAll } from '../../messages.js';
import type { Entry } from '../../reading/entry.js';

/** A skill that a step or its undo calls, and where it is named. */
export interface Callee {
  step: CallStep;
  role: 'step' | 'undo';
  entry: Entry;
  called: Contract;
}

/** Refuses a skill that this pipeline could not call in that role. */
export function checkCallee(pipeline: Contract, { step, role, entry, called }: Callee): void {
  const isCertain = step.if === undefined && !step.optional;
  const fault =
    (role === 'undo' ? whyNotUndo(called) : whyNotStep(pipeline, step, called)) ??
    (pipeline.mode === 'job' ? undefined : whyOnlyInJobs(pipeline, called)) ??
    (isCertain ? unmetNeed(pipeline, called) : undefined);
  if (fault) entry.refuse(`names ${called.name}, which ${fault}`);
}

function whyNotStep(pipeline: Contract, step: CallStep, called: Contract): string | undefined {
  if (called.effect === 'write' && pipeline.effect === 'read') {
    return 'writes. Give the pipeline `effect: write`.';
  }
  if (called.effect === 'read' && step.undo) {
    return 'only reads, so there is nothing to undo. Remove `undo`.';
  }
  return undefined;
}

function whyNotUndo(called: Contract): string | undefined {
  if (called.effect === 'read') return 'only reads, so it cannot undo anything. Name a write.';
  if (called.mode === 'job') return 'is a job. An undo must be an ordinary call.';
  return undefined;
}

/** The caller of a short pipeline is waiting, so no step can wait for long. */
function whyOnlyInJobs(pipeline: Contract, called: Contract): string | undefined {
  if (called.mode === 'job') return 'is a job. Give the pipeline `mode: job` too.';
  const approver = approverOf(called);
  if (approver === 'operator') {
    return "needs an operator's approval of its exact input. Give the pipeline `mode: job`, so that it can wait for that.";
  }
  const rules = approvalRulesOf(pipeline);
  if (approver && !isAlwaysAsked(rules, 'user') && !isAlwaysAsked(rules, 'operator')) {
    return "needs the user's confirmation. Give the pipeline `approval: user`.";
  }
  return undefined;
}

/** Otherwise the pipeline would be offered to callers for whom it is bound to fail. */
function unmetNeed(pipeline: Contract, called: Contract): string | undefined {
  const lacking = called.permissions.filter((each) => !pipeline.permissions.includes(each));
  if (lacking.length > 0)
    return `needs ${quoteAll(lacking)}. Add that to the pipeline's \`permissions\`.`;
  if (called.requires_user && !pipeline.requires_user) {
    return 'acts for an end user. Give the pipeline `requires_user: true`.';
  }
  return undefined;
}
