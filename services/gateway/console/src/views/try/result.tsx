import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { type ApprovalRequest, type Reply, runningJobIn } from '#protocol';
import { useOperation } from '../../api/operations.js';
import { useFormat } from '../../i18n/format.js';
import { Badge, Button, Code, JsonView, MeshMessage, Note } from '../../ui/index.js';
import { Outcome } from '../calls/outcome.js';
import { useText as useJobText } from '../jobs/text.js';
import { callPath, jobPath } from '../paths.js';
import { FollowedJob } from './followed-job.js';
import type { Call } from './snippets.js';
import { useText } from './text.js';

const APPROVAL_REFRESH_MS = 2000;

interface ResultProps {
  reply: Reply;
  /** Whether this person may read the call's records. */
  mayOpen: boolean;
  onRun: (confirms?: ApprovalRequest) => void;
}

export function Result({ call, ...result }: ResultProps & { call: Call }): ReactNode {
  const job = runningJobIn(result.reply);
  if (!job) return <FinalReply {...result} />;
  return (
    <FollowedJob call={call} started={job}>
      {(reply) => <FinalReply {...result} reply={reply} />}
    </FollowedJob>
  );
}

function FinalReply({ reply, mayOpen, onRun }: ResultProps): ReactNode {
  const text = useText();
  const { openJob } = useJobText();
  const format = useFormat();
  const { request_id, skill, version, duration_ms, source, fallback, repeat_of } = reply.meta;
  const error = reply.ok ? undefined : reply.error;
  const approval = error?.approval;
  return (
    <>
      <div className="row between" role="status">
        <span className="row">
          <Outcome outcome={error?.code ?? 'ok'} error={error} fallback={fallback} />
          {source === 'cache' && <Badge>{text.cached}</Badge>}
          <span className="muted">
            {[version, format.duration(duration_ms)].filter(Boolean).join(' · ')}
          </span>
        </span>
        {mayOpen && skill && request_id && (
          <Link to={callPath(request_id, skill)}>{text.openCall}</Link>
        )}
      </div>
      {repeat_of && <Note>{text.repeated}</Note>}
      {fallback && (
        <Note tone="warn">
          <MeshMessage error={{ code: fallback.reason, message: fallback.message }} />
        </Note>
      )}
      {reply.ok && <JsonView label={text.output} value={reply.output} />}
      {error && !approval && (
        <Note tone="bad">
          <MeshMessage error={error} />{' '}
          {error.job && <Link to={jobPath(error.job.id)}>{openJob}</Link>}
        </Note>
      )}
      {approval && <Code label={text.wouldRun}>{approval.summary}</Code>}
      {approval?.approver === 'user' && (
        <Button onClick={() => onRun(approval)}>{text.confirm}</Button>
      )}
      {approval?.approver === 'operator' && <Decision id={approval.id} onRun={() => onRun()} />}
    </>
  );
}

function Decision({ id, onRun }: { id: string; onRun: () => void }): ReactNode {
  const text = useText();
  const { data } = useOperation('approvals.get', { id }, { everyMs: APPROVAL_REFRESH_MS });
  switch (data?.state ?? 'pending') {
    case 'pending':
      return <Note>{text.waitsForOperator}</Note>;
    case 'granted':
      return (
        <Note tone="good" action={<Button onClick={onRun}>{text.runApproved}</Button>}>
          {text.granted}
        </Note>
      );
    case 'denied':
      return (
        <Note tone="bad">
          {text.denied} {data?.reason}
        </Note>
      );
    default:
      return <Note>{text.lapsed}</Note>;
  }
}
