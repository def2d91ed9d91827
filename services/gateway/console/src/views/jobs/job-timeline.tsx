import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { hasEnded, type Job, type JobStep } from '#protocol';
import { may, useKey } from '../../api/session.js';
import { useFormat } from '../../i18n/format.js';
import { Badge, MeshMessage, type Tone } from '../../ui/index.js';
import { callPath } from '../paths.js';
import { StateBadge, TONES } from './job-status.js';
import { SettleStep } from './settle-step.js';
import { useText } from './text.js';

/** A list, and not an axis of time, on which a wait of days would squeeze every call to nothing. */
export function JobTimeline({ job }: { job: Job }): ReactNode {
  const text = useText();
  const { state, ended_at, error_code } = job;
  return (
    <ol className="job-timeline">
      <Event tone="neutral" at={job.created_at} heading={text.accepted} />
      {job.steps.map((step) => (
        <Step key={step.id} job={job} step={step} />
      ))}
      {ended_at && (
        <Event
          tone={TONES[state]}
          at={ended_at}
          heading={
            <>
              {text.states[state]} {error_code && <code className="word">{error_code}</code>}
            </>
          }
        />
      )}
    </ol>
  );
}

function Step({ job, step }: { job: Job; step: JobStep }): ReactNode {
  const text = useText();
  const format = useFormat();
  const { id, kind, skill, state, started_at, ended_at, error, settled_by } = step;
  const key = useKey();
  const isInDoubt = state === 'unknown' && !hasEnded(job);
  const facts = [
    skill !== id && skill,
    ended_at && format.duration(Date.parse(ended_at) - Date.parse(started_at)),
    settled_by && text.settledBy(settled_by.name),
  ].filter(Boolean);
  const heading = (
    <>
      <strong>{id}</strong>
      {kind !== 'call' && <Badge>{text.kinds[kind]}</Badge>}
      <StateBadge state={state} />
    </>
  );
  return (
    <Event tone={TONES[state]} at={started_at} heading={heading}>
      {facts.length > 0 && <p className="muted">{facts.join(' · ')}</p>}
      {error && (
        <p>
          <code className="word">{error.code}</code> <MeshMessage error={error} />
        </p>
      )}
      {isInDoubt && (
        <div className="row">
          {may(key, 'jobs.settle') && <SettleStep id={job.id} step={id} />}
          {may(key, 'audit.query') && skill && (
            <Link to={callPath(job.id, skill)}>{text.openStep}</Link>
          )}
        </div>
      )}
    </Event>
  );
}

interface EventProps {
  tone: Tone;
  at: string;
  heading: ReactNode;
  children?: ReactNode;
}

function Event({ tone, at, heading, children }: EventProps): ReactNode {
  const format = useFormat();
  return (
    <li className={tone}>
      <div className="row between">
        <span className="row">{heading}</span>
        <time className="muted number" dateTime={at} title={format.moment(at)}>
          {format.day(at)} {format.clock(at)}
        </time>
      </div>
      {children}
    </li>
  );
}
