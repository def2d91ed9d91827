import type { Approver } from '#contract';
import { type ApprovalRequest, HEADERS, namedApprovalIn } from '#protocol';
import { type Failed, refusal } from '../call/outcome.js';
import { approvalStateOf, type StoredApproval } from './approval.js';
import { isFor, type Need } from './needs.js';

export const APPROVAL_NAMES: Record<Approver, string> = {
  user: "the user's confirmation",
  operator: "an operator's approval",
};

/** Why the approval forbids the call. Undefined if a person can still be asked. */
export function finalRefusal(need: Need, approval: StoredApproval): Failed | undefined {
  const { approver, reason, expires_at } = approval;
  if (!isFor(need, approval)) {
    const cure = need.job
      ? `The step ${need.job.step} must make exactly the call that was put forward.`
      : `Send exactly the call that was approved, or leave out ${HEADERS.approvalId} to ask for a new one.`;
    return refusal(
      'FORBIDDEN',
      `That approval is for another skill, user or input, so nothing ran. ${cure}`,
    );
  }

  const state = approvalStateOf(approval, Date.now());
  if (state === 'denied') {
    const what = `The ${approver} denied ${subjectOf(need)}${reason ? `: ${reason}` : '.'}`;
    return refusal('FORBIDDEN', `It did not run, and should not be tried again. ${what}`);
  }
  // A job asks once, or an approval's `expires` would mean nothing.
  if (!need.job || state === 'pending' || state === 'granted') return undefined;
  return refusal(
    'FORBIDDEN',
    `The step ${need.job.step} did not run. It needed ${APPROVAL_NAMES[approver]} by ${expires_at}, and that has expired.`,
  );
}

export function approvalRequired(
  { call, job }: Need,
  approval: ApprovalRequest,
  presented: StoredApproval | undefined,
): Failed {
  const needs = `${approval.earlier ? 'also needs' : 'needs'} ${APPROVAL_NAMES[approval.approver]}`;
  if (job) {
    const message = `The step ${job.step} ${needs}, and waits for the approval ${approval.id}.`;
    return refusal('APPROVAL_REQUIRED', message, { approval });
  }
  const state = presented ? approvalStateOf(presented, Date.now()) : 'not known';
  const named = namedApprovalIn(call.headers);
  const isCarried = approval.earlier?.some(({ id }) => id === named);
  const preface = named && !isCarried ? `The approval that was sent is ${state}. ` : '';
  return refusal(
    'APPROVAL_REQUIRED',
    `${preface}${call.name} ${needs}, and has not run. Once the approval ` +
      `${approval.id} is granted, send the same call with it as ${HEADERS.approvalId}.`,
    { approval },
  );
}

function subjectOf({ call, job, question }: Need): string {
  return job && question !== undefined ? `the step ${job.step}` : `this call to ${call.name}`;
}
