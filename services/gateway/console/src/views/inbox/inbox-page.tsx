import { ChevronRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { Approval, JobSummary, Review } from '#protocol';
import { hasRole, useKey } from '../../api/session.js';
import { Badge, Card, Empty, ErrorNote, Loaded, Note, Page, Time } from '../../ui/index.js';
import { useJobsToSettle } from '../jobs/queries.js';
import { jobPath } from '../paths.js';
import { ReviewBadge } from '../reviews/review-state.js';
import '../approvals/approvals.css';
import { spellOut } from '../approvals/spell-out.js';
import { readSummary } from '../approvals/summary.js';
import { useText } from '../approvals/text.js';
import {
  useGrantedCalls,
  useOwnReviews,
  useWaitingCalls,
  useWaitingReviews,
} from '../approvals/waiting.js';

export function InboxPage(): ReactNode {
  const text = useText();
  const { caller } = useKey();
  const calls = useWaitingCalls();
  const granted = useGrantedCalls().data?.approvals ?? [];
  const { data, error } = useWaitingReviews();
  const reviews = data?.reviews.filter(({ submitted_by }) => submitted_by.id !== caller.id) ?? [];
  const own = useOwnReviews().data?.reviews ?? [];
  const toSettle = useJobsToSettle().data;
  return (
    <Page title={text.title} lead={text.lead}>
      {toSettle && toSettle.jobs.length > 0 && (
        <Card title={text.jobsToSettle}>
          <Jobs jobs={toSettle.jobs} />
        </Card>
      )}
      <Loaded query={calls}>
        {({ approvals }) => (
          <Card title={text.calls}>
            {approvals.length === 0 ? <NoCalls /> : <Calls approvals={approvals} />}
          </Card>
        )}
      </Loaded>
      {!calls.error && <ErrorNote error={error} />}
      {reviews.length > 0 && (
        <Card title={text.publications}>
          <Reviews reviews={reviews} />
        </Card>
      )}
      {(calls.data?.next ?? data?.next ?? toSettle?.next) && <Note>{text.more}</Note>}
      {granted.length > 0 && (
        <Card title={text.granted}>
          <Calls approvals={granted} />
        </Card>
      )}
      {own.length > 0 && (
        <Card title={text.submissions}>
          <Reviews reviews={own} withStates />
        </Card>
      )}
    </Page>
  );
}

function Calls({ approvals }: { approvals: Approval[] }): ReactNode {
  const text = useText();
  return (
    <ul className="inbox">
      {approvals.map((approval) => (
        <Item
          key={approval.id}
          to={approval.id}
          name={approval.skill}
          version={approval.version}
          who={text.from(approval.caller.name, approval.user)}
          at={approval.created_at}
          gist={gistOf(approval)}
        >
          {approval.job && <Badge tone="info">{text.atStep(approval.job.step)}</Badge>}
          {approval.second_run && <Badge tone="warn">{text.secondRun}</Badge>}
          {approval.caller_has_no_key && <Badge tone="warn">{text.noKey}</Badge>}
        </Item>
      ))}
    </ul>
  );
}

/** An `approve` step has no fields, only its own words. */
function gistOf(approval: Approval): string {
  const { headline, fields } = readSummary(approval);
  return approval.job && fields.length === 0 ? headline : fields.join(' · ');
}

function Jobs({ jobs }: { jobs: JobSummary[] }): ReactNode {
  const text = useText();
  return (
    <ul className="inbox">
      {jobs.toReversed().map(({ id, skill, version, caller, user, waiting, updated_at }) => (
        <Item
          key={id}
          to={jobPath(id)}
          name={skill}
          version={version}
          who={text.from(caller.name, user)}
          at={waiting?.since ?? updated_at}
        >
          {waiting?.step && <Badge tone="bad">{text.atStep(waiting.step)}</Badge>}
        </Item>
      ))}
    </ul>
  );
}

function Reviews({ reviews, withStates }: { reviews: Review[]; withStates?: boolean }): ReactNode {
  const text = useText();
  return (
    <ul className="inbox">
      {reviews.map(({ id, name, version, state, compared, reason, ...review }) => (
        <Item
          key={id}
          to={`reviews/${id}`}
          {...{ name, version }}
          who={
            review.decided_by
              ? `${text.decidedBy} ${review.decided_by.name}`
              : review.submitted_by.name
          }
          at={review.decided_at ?? review.submitted_at}
          gist={reason ?? (compared && text.follows(compared.version))}
        >
          {withStates && <ReviewBadge state={state} />}
          {state === 'pending' && compared?.changes.some(({ weakens }) => weakens) && (
            <Badge tone="bad">{text.weakens}</Badge>
          )}
        </Item>
      ))}
    </ul>
  );
}

function NoCalls(): ReactNode {
  const text = useText();
  return hasRole(useKey(), 'approver') ? (
    <Empty title={text.noCalls}>{text.noCallsHint}</Empty>
  ) : (
    <Empty title={text.noOwnCalls}>{text.noOwnCallsHint}</Empty>
  );
}

type ItemProps = Record<'to' | 'name' | 'version' | 'who' | 'at', string> & {
  gist?: string;
  /** Further badges. */
  children: ReactNode;
};

function Item({ to, name, version, who, at, gist, children }: ItemProps): ReactNode {
  return (
    <li>
      <Link to={to}>
        <div>
          <div className="row">
            <strong className="truncate">{name}</strong>
            <Badge>{version}</Badge>
            {children}
          </div>
          {gist && <div className="gist">{gist}</div>}
          <div className="muted">
            {spellOut(who)} · <Time at={at} />
          </div>
        </div>
        <ChevronRight />
      </Link>
    </li>
  );
}
