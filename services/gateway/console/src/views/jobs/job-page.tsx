import type { ReactNode } from 'react';
import { Link, useParams } from 'react-router';
import { hasEnded, type Job } from '#protocol';
import { may, useKey } from '../../api/session.js';
import { useFormat } from '../../i18n/format.js';
import {
  Badge,
  Card,
  Facts,
  JsonView,
  Loaded,
  MeshMessage,
  Note,
  Page,
  Time,
} from '../../ui/index.js';
import { lastViewOf } from '../last-view.js';
import { callPath, skillPath } from '../paths.js';
import { CancelJob } from './cancel-job.js';
import { JobBadge, Progress, Wait } from './job-status.js';
import { JobTimeline } from './job-timeline.js';
import { useJob } from './queries.js';
import { useText } from './text.js';

export function JobPage(): ReactNode {
  const text = useText();
  const { id = '' } = useParams();
  const query = useJob(id);
  const job = query.data;
  const badges = job && (
    <>
      <Badge>{job.version}</Badge>
      <span role="status">
        <JobBadge job={job} />
      </span>
    </>
  );
  return (
    <Page
      title={job?.skill ?? text.job}
      back={{ to: lastViewOf('/jobs') ?? '/jobs', label: text.title }}
      badges={badges}
    >
      <Loaded query={query}>{(loaded) => <Details key={id} job={loaded} />}</Loaded>
    </Page>
  );
}

function Details({ job }: { job: Job }): ReactNode {
  const text = useText();
  const format = useFormat();
  const key = useKey();
  const { id, skill, reply, steps } = job;
  const failedUndos = steps.filter(({ kind, state }) => kind === 'undo' && state === 'failed');
  const receipt = may(key, 'audit.query') && hasEnded(job) && (
    <Link to={callPath(id, skill)}>{text.openReceipt}</Link>
  );
  return (
    <>
      <Wait job={job} />
      {failedUndos.length > 0 && (
        <Note tone="bad">{text.notUndone(format.list(failedUndos.map((step) => step.id)))}</Note>
      )}
      <div className="main-and-aside">
        <Card title={text.timeline} actions={<CancelJob job={job} />}>
          {!hasEnded(job) && <Progress job={job} />}
          <JobTimeline job={job} />
          {reply?.ok && <JsonView label={text.output} value={reply.output} />}
          {reply?.ok === false && (
            <Note tone="warn">
              <MeshMessage error={reply.error} />
            </Note>
          )}
        </Card>
        <Card title={text.about} actions={receipt}>
          <Facts
            facts={[
              [
                text.skill,
                may(key, 'inspect') ? <Link to={skillPath(skill)}>{skill}</Link> : skill,
              ],
              [text.caller, job.caller.name],
              [text.user, job.user],
              [text.domain, job.domain],
              [text.started, <Time at={job.created_at} />],
              hasEnded(job)
                ? [text.ended, <Time at={job.ended_at} />]
                : [text.timesOut, <Time at={job.expires_at} />],
              [text.id, <code>{id}</code>],
            ]}
          />
        </Card>
      </div>
    </>
  );
}
