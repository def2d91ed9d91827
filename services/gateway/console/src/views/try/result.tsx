import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { ApprovalRequest, Reply } from '#protocol';
import { useFormat } from '../../i18n/format.js';
import { Badge, Button, Code, JsonView, Note } from '../../ui/index.js';
import { Outcome } from '../calls/outcome.js';
import { callPath } from '../paths.js';
import { useText } from './text.js';

interface ResultProps {
  reply: Reply;
  /** Whether this person may read the call's records. */
  mayOpen: boolean;
  onApproved: (approval: ApprovalRequest) => void;
}

export function Result({ reply, mayOpen, onApproved }: ResultProps): ReactNode {
  const text = useText();
  const format = useFormat();
  const { request_id, skill, version, duration_ms, source, fallback } = reply.meta;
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
        {mayOpen && skill && <Link to={callPath(request_id, skill)}>{text.openCall}</Link>}
      </div>
      {fallback && <Note tone="warn">{fallback.message}</Note>}
      {reply.ok && <JsonView label={text.output} value={reply.output} />}
      {error && !approval && <Note tone="bad">{error.message}</Note>}
      {approval && (
        <>
          {approval.approver === 'operator' && <Note>{text.waitsForOperator}</Note>}
          <Code label={text.wouldRun}>{approval.summary}</Code>
          <Button onClick={() => onApproved(approval)}>
            {approval.approver === 'user' ? text.confirm : text.runApproved}
          </Button>
        </>
      )}
    </>
  );
}
