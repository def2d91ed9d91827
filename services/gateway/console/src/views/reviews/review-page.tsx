import type { ReactNode } from 'react';
import { useParams } from 'react-router';
import type { ReviewWithFiles } from '#protocol';
import { useAction, useOperation } from '../../api/operations.js';
import { hasRole, useKey } from '../../api/session.js';
import { Badge, Card, Code, Facts, Loaded, Note, Page, Time } from '../../ui/index.js';
import { spellOut } from '../approvals/spell-out.js';
import { Verdict } from '../approvals/verdict.js';
import { Changes, TextDiff } from '../skill/contract-diff.js';
import { useText } from './text.js';

const REFRESH_MS = 5000;
const TONES = {
  pending: 'info',
  approved: 'good',
  rejected: 'warn',
  withdrawn: 'neutral',
} as const;

export function ReviewPage(): ReactNode {
  const text = useText();
  const { id = '' } = useParams();
  const review = useOperation('reviews.get', { id }, { everyMs: REFRESH_MS });
  const { data } = review;
  return (
    <Page
      title={data?.name ?? text.title}
      back={{ to: '/approvals', label: text.back }}
      badges={data && <Badge>{data.version}</Badge>}
    >
      <Loaded query={review}>{(loaded) => <Details key={id} review={loaded} />}</Loaded>
    </Page>
  );
}

function Details({ review }: { review: ReviewWithFiles }): ReactNode {
  const text = useText();
  const key = useKey();
  const { id, state, compared, submitted_by } = review;
  const isOwn = key.caller.id === submitted_by.id;
  const [approve, reject] = [useAction('reviews.approve'), useAction('reviews.reject')];
  return (
    <>
      <Note tone={TONES[state]}>{text.states[state]}</Note>
      <div className="columns">
        <Card title={text.about}>
          <Facts
            facts={[
              [text.author, submitted_by.name],
              [text.submitted, <Time at={review.submitted_at} />],
              [text.domain, review.domains.toReversed().join(' → ')],
              [text.commit, review.commit],
              [text.override, review.override],
              [text.decidedBy, review.decided_by?.name],
              [text.reason, review.reason],
            ]}
          />
        </Card>
        {compared && (
          <Card title={text.against(compared.version)}>
            <Changes changes={compared.changes} />
          </Card>
        )}
      </div>
      <Files review={review} />
      {state === 'pending' && (isOwn || hasRole(key, 'approver')) && (
        <>
          <p>{review.goes_live ? text.goesLive : text.staysOut}</p>
          <Verdict
            isOwn={isOwn}
            yes={{ label: text.approve, action: approve, run: () => approve.mutate({ id }) }}
            no={{ action: reject, run: (reason) => reject.mutate({ id, reason }) }}
          />
        </>
      )}
    </>
  );
}

/** Each file is also shown whole, as the version before may never have been reviewed. */
function Files({ review: { files, files_before } }: { review: ReviewWithFiles }): ReactNode {
  const text = useText();
  const removed = files_before.filter((old) => !files.some(({ path }) => path === old.path));
  const all = [...files, ...removed.map(({ path }) => ({ path, text: '' }))];
  return all.map(({ path, text: after }) => {
    const before = files_before.find((old) => old.path === path)?.text;
    return (
      <Card key={path} title={spellOut(path)}>
        {before !== undefined && after !== undefined && before !== after && (
          <TextDiff before={spellOut(before)} after={spellOut(after)} />
        )}
        {after === undefined && <p className="muted">{text.noText}</p>}
        {after && <Code label={text.whole}>{spellOut(after)}</Code>}
      </Card>
    );
  });
}
