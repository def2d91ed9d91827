import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { Approval } from '#protocol';
import { may, useKey } from '../../api/session.js';
import { Note, type Tone } from '../../ui/index.js';
import { approvalPath, callPath } from '../paths.js';
import { useText } from './text.js';

const TONES = {
  granted: 'info',
  denied: 'warn',
  withdrawn: 'neutral',
  expired: 'neutral',
  spent: 'info',
  followed: 'info',
  passed: 'info',
  answered: 'good',
  degraded: 'warn',
  failed: 'bad',
  unknown: 'bad',
  not_run: 'warn',
} satisfies Record<string, Tone>;

/** Green is kept for a call that has answered. */
function statusOf(approval: Approval): keyof typeof TONES | undefined {
  const { state, outcome, withdrawn, followed_by, job } = approval;
  if (state === 'pending') return undefined;
  if (withdrawn) return 'withdrawn';
  if (followed_by) return 'followed';
  if (job && state === 'spent') return 'passed';
  return state === 'granted' || state === 'spent' ? (outcome?.result ?? state) : state;
}

/** What has become of an approval and its call, and what to know before deciding it. */
export function ApprovalStatus({
  approval,
  action,
}: {
  approval: Approval;
  action: ReactNode;
}): ReactNode {
  const text = useText();
  const maySeeCalls = may(useKey(), 'audit.query');
  const { outcome, spent_by, skill, followed_by, unknown_fields, job } = approval;
  const status = statusOf(approval);
  const call = job ? undefined : (outcome?.request_id ?? spent_by);
  return (
    <>
      {status && (
        <Note tone={TONES[status]} action={action}>
          {text.statuses[status]} {outcome?.code && <code className="word">{outcome.code}</code>}{' '}
          {call && maySeeCalls && <Link to={callPath(call, skill)}>{text.openCall}</Link>}
          {followed_by && <Link to={approvalPath(followed_by)}>{text.openNext}</Link>}
        </Note>
      )}
      {approval.second_run && !status && <Note tone="warn">{text.secondRunHint}</Note>}
      {unknown_fields?.[0] && <Note>{text.unknownFields(unknown_fields.join(', '))}</Note>}
      {approval.skill_disabled && <Note tone="warn">{text.disabledHint}</Note>}
      {approval.caller_has_no_key && <Note tone="warn">{text.noKeyHint}</Note>}
    </>
  );
}
