import { type ReactNode, useEffect } from 'react';
import { Link } from 'react-router';
import type { Job, Reply } from '#protocol';
import { noteJobEnd, type Write } from '../../api/idempotency.js';
import { ErrorNote } from '../../ui/index.js';
import { CancelJob } from '../jobs/cancel-job.js';
import { JobBadge, Progress, Wait } from '../jobs/job-status.js';
import { useJob } from '../jobs/queries.js';
import { useText } from '../jobs/text.js';
import { jobPath } from '../paths.js';

interface FollowedJobProps {
  call: Write;
  started: Job;
  /** Shows the job's reply, once it has ended. */
  children: (reply: Reply) => ReactNode;
}

export function FollowedJob({ call, started, children }: FollowedJobProps): ReactNode {
  const text = useText();
  const { data: job = started, error } = useJob(started.id);
  const { reply } = job;
  useEffect(() => reply && noteJobEnd(call, reply), [call, reply]);
  return (
    <>
      {reply ? (
        children(reply)
      ) : (
        <>
          <div className="row" role="status">
            <JobBadge job={job} />
          </div>
          <Progress job={job} />
          <Wait job={job} />
        </>
      )}
      <ErrorNote error={error} />
      <div className="row between">
        <Link to={jobPath(job.id)}>{text.openJob}</Link>
        <CancelJob job={job} />
      </div>
    </>
  );
}
