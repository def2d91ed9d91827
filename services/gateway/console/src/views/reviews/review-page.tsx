import type { ReactNode } from 'react';
import { useParams, Link } from 'react-router';
import { Pencil } from 'lucide-react';
import type { ReviewWithFiles, Review } from '#protocol';
import { useAction } from '../../api/actions.js';
import { useOperation } from '../../api/operations.js';
import { hasRole, may, useKey } from '../../api/session.js';
import { Badge, Card, Facts, Loaded, Note, Page, Time } from '../../ui/index.js';
import { Verdict } from '../approvals/verdict.js';
import { reviewEditorPath } from '../paths.js';
import { Changes } from '../skill/contract-diff.js';
import { Forecast } from './forecast.js';
import { ReviewFiles } from './review-files.js';
import { REVIEW_TONES } from './review-state.js';
import { useText } from './text.js';

/** The registry checks the whole skill again at each reading. */
const REFRESH_MS = 15_000;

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
  const { id, state, compared, forecast, submitted_by } = review;
  const weakened = compared?.changes.filter(({ weakens }) => weakens) ?? [];
  const others = compared?.changes.filter(({ weakens }) => !weakens) ?? [];
  const isOwn = key.caller.id === submitted_by.id;
  const mayEdit = isOwn && state !== 'approved' && may(key, 'publish');
  const [approve, reject] = [useAction('reviews.approve'), useAction('reviews.reject')];
  return (
    <>
      <Note tone={REVIEW_TONES[state]} action={mayEdit && <EditAgain {...review} />}>
        {text.states[state]}
      </Note>
      <div className="main-and-aside request">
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
        <div className="stack">
          {compared && weakened.length > 0 && (
            <Card title={text.weakened(compared.version)}>
              <Changes changes={weakened} />
            </Card>
          )}
          {compared && (others.length > 0 || weakened.length === 0) && (
            <Card
              title={(weakened.length > 0 ? text.otherChanges : text.against)(compared.version)}
            >
              <Changes changes={others} />
            </Card>
          )}
          {!compared && <Note>{text.isNew}</Note>}
          <ReviewFiles {...review} />
          {forecast && (
            <Card>
              {'blocked' in forecast ? (
                <Note tone="bad">
                  <strong>{text.blocked}</strong> {forecast.blocked}
                </Note>
              ) : (
                <Forecast {...forecast} />
              )}
              {(isOwn || hasRole(key, 'approver')) && (
                <Verdict
                  isOwn={isOwn}
                  yes={{ label: text.approve, action: approve, run: () => approve.run({ id }) }}
                  no={{ action: reject, run: (reason) => reject.run({ id, reason }) }}
                />
              )}
            </Card>
          )}
        </div>
      </div>
    </>
  );
}

/** Shows nothing unless the editor can open the submission, which must be an HTTP skill. */
function EditAgain({ id, name }: Pick<Review, 'id' | 'name'>): ReactNode {
  const text = useText();
  const start = useOperation('drafts.start', { name, review: id }, { everyMs: false });
  if (!start.data) return null;
  return (
    <Link className="button" to={reviewEditorPath(name, id)}>
      <Pencil />
      {text.editAgain}
    </Link>
  );
}
