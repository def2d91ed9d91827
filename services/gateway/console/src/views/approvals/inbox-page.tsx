import { ChevronRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { ApprovalList } from '#protocol';
import { hasRole, useKey } from '../../api/session.js';
import { Badge, Card, Empty, ErrorNote, Loaded, Note, Page, Time } from '../../ui/index.js';
import './approvals.css';
import { spellOut } from './spell-out.js';
import { readSummary } from './summary.js';
import { useText } from './text.js';
import { useWaitingCalls, useWaitingReviews } from './waiting.js';

export function InboxPage(): ReactNode {
  const text = useText();
  const calls = useWaitingCalls();
  const { data, error } = useWaitingReviews();
  return (
    <Page title={text.title} lead={text.lead}>
      <Loaded query={calls}>{(list) => <Calls {...list} />}</Loaded>
      {!calls.error && <ErrorNote error={error} />}
      {data && data.reviews.length > 0 && (
        <Card title={text.publications}>
          <ul className="inbox">
            {data.reviews.map(({ id, name, version, submitted_by, submitted_at, compared }) => (
              <Item
                key={id}
                to={`reviews/${id}`}
                {...{ name, version }}
                who={submitted_by.name}
                at={submitted_at}
                gist={compared && text.changes(compared.changes.length, compared.version)}
              />
            ))}
          </ul>
        </Card>
      )}
      {(calls.data?.next ?? data?.next) && <Note>{text.more}</Note>}
    </Page>
  );
}

function Calls({ approvals }: ApprovalList): ReactNode {
  const text = useText();
  return (
    <Card title={text.calls}>
      {approvals.length === 0 ? (
        <NoCalls />
      ) : (
        <ul className="inbox">
          {approvals.map(({ id, skill, version, caller, user, created_at, summary }) => (
            <Item
              key={id}
              to={id}
              name={skill}
              version={version}
              who={text.from(caller.name, user)}
              at={created_at}
              gist={readSummary(summary).fields.join(' · ')}
            />
          ))}
        </ul>
      )}
    </Card>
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

type ItemProps = Record<'to' | 'name' | 'version' | 'who' | 'at', string> & { gist?: string };

function Item({ to, name, version, who, at, gist }: ItemProps): ReactNode {
  return (
    <li>
      <Link to={to}>
        <div>
          <div className="row">
            <strong className="truncate">{name}</strong>
            <Badge>{version}</Badge>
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
