import type { ReactNode } from 'react';
import { Link, useParams } from 'react-router';
import type { Approval } from '#protocol';
import { useAction } from '../../api/actions.js';
import { FOLLOW_MS } from '../../api/follow.js';
import { useOperation } from '../../api/operations.js';
import { useKey } from '../../api/session.js';
import { Badge, Card, Code, Facts, Loaded, Page, Time } from '../../ui/index.js';
import { approvalPath, jobPath } from '../paths.js';
import { ApprovalStatus } from './approval-status.js';
import { spellOut } from './spell-out.js';
import { readSummary } from './summary.js';
import { useText } from './text.js';
import { Verdict } from './verdict.js';
import { useWaitingCalls } from './waiting.js';

export function ApprovalPage(): ReactNode {
  const text = useText();
  const { id = '' } = useParams();
  const approval = useOperation('approvals.get', { id }, { everyMs: FOLLOW_MS });
  const { data } = approval;
  return (
    <Page
      title={data?.skill ?? text.call}
      lead={data && !data.job && readSummary(data).headline}
      back={{ to: '/approvals', label: text.title }}
      badges={data && <Badge>{data.version}</Badge>}
    >
      <Loaded query={approval}>{(loaded) => <Details key={id} approval={loaded} />}</Loaded>
    </Page>
  );
}

function Details({ approval }: { approval: Approval }): ReactNode {
  const text = useText();
  const { id, state, input, caller, user, job } = approval;
  const earlier = approval.earlier?.map(({ approver, decided_by }) =>
    approver === 'user' ? text.theUser : decided_by?.name,
  );
  const isOwn = useKey().caller.id === caller.id && approval.approver === 'operator';
  const isOpen = state === 'pending' || state === 'granted';
  const [grant, deny] = [useAction('approvals.grant'), useAction('approvals.deny')];
  const next = useWaitingCalls().data?.approvals.find((each) => each.id !== id);
  const onward = next && (
    <Link className="button" to={approvalPath(next.id)}>
      {text.next}
    </Link>
  );
  return (
    <>
      <ApprovalStatus approval={approval} action={onward} />
      <div className="main-and-aside request">
        <Card title={text.about}>
          <Facts
            facts={[
              [text.caller, caller.name],
              [text.user, user && spellOut(user)],
              [text.job, job && <Link to={jobPath(job.id)}>{text.atStep(job.step)}</Link>],
              [text.earlier, earlier?.join(', ')],
              [text.domain, approval.domain],
              [text.asked, <Time at={approval.created_at} />],
              [text.expires, isOpen && <Time at={approval.expires_at} />],
              [text.decidedBy, approval.decided_by?.name],
              [text.reason, approval.reason],
            ]}
          />
        </Card>
        <Card title={isOpen ? text.wouldRun : text.wasAsked}>
          {job && input !== undefined && <p>{readSummary(approval).headline}</p>}
          {input === undefined ? (
            <Code label={text.summary}>{approval.summary}</Code>
          ) : (
            <>
              <Code label={text.input}>{spellOut(JSON.stringify(input, null, 2))}</Code>
              <p className="muted">{job ? text.jobHint : text.inputHint}</p>
            </>
          )}
          {isOpen && (
            <Verdict
              isOwn={isOwn}
              yes={
                state === 'pending'
                  ? { label: text.approve, action: grant, run: () => grant.run({ id }) }
                  : undefined
              }
              no={{ action: deny, run: (reason) => deny.run({ id, reason }) }}
            />
          )}
        </Card>
      </div>
    </>
  );
}
