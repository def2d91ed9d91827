import type { ReactNode } from 'react';
import { useParams } from 'react-router';
import { useOperation } from '../../api/operations.js';
import { Button, Loaded, Note, Page, useParameters } from '../../ui/index.js';
import { reviewPath, skillPath } from '../paths.js';
import { BaseVersion, latestOf } from './base-version.js';
import './editor.css';
import { Editor } from './editor.js';
import { draftOf } from './source.js';
import { useStarter } from './starter.js';
import { useText } from './text.js';
import type { Review } from '#protocol';

export function EditorPage(): ReactNode {
  const { name } = useParams();
  return name ? <EditSkill key={name} name={name} /> : <RegisterSkill />;
}

function RegisterSkill(): ReactNode {
  const text = useText();
  return (
    <Page title={text.register} lead={text.lead}>
      <Loaded query={useStarter()}>
        {(files) => <Editor folder="skill" original={{ files }} />}
      </Loaded>
    </Page>
  );
}

function EditSkill({ name }: { name: string }): ReactNode {
  const text = useText();
  const [chosen, change] = useParameters<'version' | 'review'>();
  const choose = (base: typeof chosen) => change({ version: '', review: '', ...base });
  const release = useOperation('rollout.status', { name });
  const pending = useOperation('reviews.list', { name, mine: true, state: 'pending' });
  const waiting = pending.data?.reviews[0];
  const latest = release.data && latestOf(release.data);
  const review = chosen.review ?? (chosen.version ? undefined : waiting?.id);
  const version = review ? undefined : (chosen.version ?? latest);
  // A skill whose first version is in review has no release.
  const awaited = (review ? [] : [pending, release]).find(({ data }) => !data);
  const start = useOperation('drafts.start', { name, version, review }, { enabled: !awaited });
  const base = awaited ? undefined : start.data;
  const back = chosen.review && !release.data ? reviewPath(chosen.review) : skillPath(name);
  return (
    <Page title={text.edit(name)} lead={text.lead} back={{ to: back, label: name }}>
      {!awaited && release.data && version && (
        <BaseVersion
          release={release.data}
          version={version}
          onChange={(version) => choose({ version })}
        />
      )}
      {review && (
        <BaseReview
          review={base?.review}
          onLeave={latest ? () => choose({ version: latest }) : undefined}
        />
      )}
      {waiting && waiting.id !== review && (
        <Note
          tone="warn"
          action={
            <Button onClick={() => choose({ review: waiting.id })}>{text.startWaiting}</Button>
          }
        >
          {text.waiting(waiting.version)}
        </Note>
      )}
      {base?.from_folder && <Note>{text.fromFolder}</Note>}
      {base?.lists_all_files === false && <Note tone="warn">{text.unlistedFiles}</Note>}
      <Loaded query={{ ...(awaited ?? start), data: base }}>
        {(loaded) => (
          <Editor
            key={review ?? loaded.version}
            folder={name}
            base={review ?? loaded.version}
            original={draftOf(loaded)}
            others={loaded.other_files}
            // Once it is in the address, no publication or decision can replace what is typed.
            onEdit={
              (chosen.version ?? chosen.review)
                ? undefined
                : () => choose(review ? { review } : { version: loaded.version })
            }
          />
        )}
      </Loaded>
    </Page>
  );
}

interface BaseReviewProps {
  /** Absent while it cannot be opened. */
  review?: Review;
  /** Absent if no version is published. */
  onLeave?: () => void;
}

/** Says that the edit starts from a submission, and what became of that. */
function BaseReview({ review, onLeave }: BaseReviewProps): ReactNode {
  const text = useText();
  return (
    <Note action={onLeave && <Button onClick={onLeave}>{text.startPublished}</Button>}>
      {review ? text.fromReview(review.version, text.reviewStates[review.state]) : text.fromAReview}
      {review?.state === 'rejected' && review.reason && <div>{text.deniedFor(review.reason)}</div>}
    </Note>
  );
}
