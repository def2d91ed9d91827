import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { hasEnded, type JobSummary, type JobWait } from '#protocol';
import { useFormat } from '../../i18n/format.js';
import { Badge, Note, type Tone } from '../../ui/index.js';
import { approvalPath } from '../paths.js';
import './jobs.css';
import { useText } from './text.js';

/** For the states of jobs and of their steps. */
export const TONES = {
  queued: 'neutral',
  running: 'info',
  waiting: 'warn',
  succeeded: 'good',
  failed: 'bad',
  cancelled: 'neutral',
  cancelling: 'warn',
  undoing: 'warn',
  skipped: 'neutral',
  unknown: 'bad',
} satisfies Record<string, Tone>;

const WAIT_TONES: Record<JobWait['for'], Tone> = {
  approval: 'warn',
  sleep: 'info',
  retry: 'warn',
  job: 'info',
  settlement: 'bad',
};

export function StateBadge({ state }: { state: keyof typeof TONES }): ReactNode {
  return <Badge tone={TONES[state]}>{useText().states[state]}</Badge>;
}

export function JobBadge({ job }: { job: JobSummary }): ReactNode {
  const text = useText();
  if (hasEnded(job)) return <StateBadge state={job.state} />;
  if (job.waiting?.for === 'settlement') return <Badge tone="bad">{text.needsSettling}</Badge>;
  if (job.undoing) return <StateBadge state="undoing" />;
  return <StateBadge state={job.cancelling ? 'cancelling' : job.state} />;
}

/** A job that reports none has no bar, which would seem to stand still. */
export function Progress({ job: { progress } }: { job: JobSummary }): ReactNode {
  const text = useText();
  const format = useFormat();
  if (progress.fraction === 0 && !progress.message) return null;
  return (
    <div className="job-progress">
      <progress aria-label={text.progress} value={progress.fraction} />
      <span className="number muted">{format.percent(Math.floor(100 * progress.fraction))}</span>
      {progress.message && <span className="muted">{progress.message}</span>}
    </div>
  );
}

/** What a job waits for, if it waits. */
export function Wait({ job: { waiting, approval } }: { job: JobSummary }): ReactNode {
  const text = useText();
  const format = useFormat();
  if (!waiting) return null;
  return (
    <Note tone={WAIT_TONES[waiting.for]}>
      {text.waits[waiting.for]} {waiting.until && text.until(format.moment(waiting.until))}{' '}
      {approval && <Link to={approvalPath(approval.id)}>{text.openApproval}</Link>}
      {waiting.for === 'retry' && <p lang="en">{waiting.reason}</p>}
    </Note>
  );
}
