import type { ApprovalRequest } from '#protocol';

/** Tells a model who must decide on `subject`, and where. */
export function howToGet(approval: ApprovalRequest, subject: string): string {
  const who = approval.approver === 'user' ? 'The user must confirm' : 'An operator must approve';
  return `${who} ${subject} ${whereToDecide(approval)}, as the approval ${approval.id}.`;
}

export function whereToDecide({ confirm_url }: ApprovalRequest): string {
  return confirm_url ? `at ${confirm_url} (give them that link)` : 'outside this conversation';
}
