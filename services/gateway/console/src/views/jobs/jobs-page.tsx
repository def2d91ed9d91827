import { Hourglass, SearchX } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Link } from 'react-router';
import { hasEnded, JOB_STATES, type JobSummary, type RequestOf } from '#protocol';
import { useOperation } from '../../api/operations.js';
import { NONE } from '../../i18n/format.js';
import {
  Button,
  Card,
  Empty,
  FilterSelect,
  FilterText,
  Loaded,
  Page,
  Sentence,
  Table,
  Time,
  useParameters,
} from '../../ui/index.js';
import { useRememberedView } from '../last-view.js';
import { jobPath } from '../paths.js';
import { JobBadge, Progress } from './job-status.js';
import { useText } from './text.js';

const PAGE_SIZE = 50;
const LIST_REFRESH_MS = 2000;
const TYPING_PAUSE_MS = 300;

type Filter = RequestOf<'jobs.list'>;

export function JobsPage(): ReactNode {
  const text = useText();
  const [{ state, skill }] = useParameters<'state' | 'skill'>();
  useRememberedView();
  const options = {
    '': text.anyState,
    unfinished: text.unfinished,
    settle: text.needsSettling,
    ...Object.fromEntries(JOB_STATES.map((each) => [each, text.states[each]])),
  };
  return (
    <Page title={text.title} lead={text.lead}>
      <Card>
        <div className="job-filters">
          <FilterText name="skill" label={text.skill} delayMs={TYPING_PAUSE_MS} />
          <FilterSelect name="state" label={text.state} options={options} />
        </div>
        <JobList key={`${state} ${skill}`} filter={{ skill, ...filterFor(state) }} />
      </Card>
    </Page>
  );
}

function filterFor(choice: string | undefined): Filter {
  if (choice === 'settle') return { needs_settling: true };
  const states = JOB_STATES.filter((state) =>
    choice === 'unfinished' ? !hasEnded({ state }) : state === choice,
  );
  return states.length > 0 ? { states } : {};
}

function JobList({ filter }: { filter: Filter }): ReactNode {
  const text = useText();
  const [after, setAfter] = useState<string>();
  // A row must not move away from under a click.
  const [isPointedAt, setPointedAt] = useState(false);
  const everyMs = isPointedAt ? false : LIST_REFRESH_MS;
  const list = useOperation('jobs.list', { ...filter, limit: PAGE_SIZE, after }, { everyMs });
  const next = list.data?.next;
  const nothing =
    (next ?? Object.values(filter).some(Boolean)) ? (
      <Empty icon={SearchX} title={next ? text.noneSoFar : text.noMatch} />
    ) : (
      <Empty icon={Hourglass} title={text.none}>
        <Sentence>{text.noneHint}</Sentence>
      </Empty>
    );
  const table = (jobs: JobSummary[]) => (
    <div
      className="jobs"
      onPointerMove={({ pointerType }) => setPointedAt(pointerType === 'mouse')}
      onPointerLeave={() => setPointedAt(false)}
    >
      <Table
        label={text.title}
        columns={[text.skill, text.state, text.changed, text.progress, text.caller, text.user]}
      >
        {jobs.map((job) => (
          <JobRow key={job.id} job={job} />
        ))}
      </Table>
    </div>
  );
  return (
    <>
      <Loaded query={list}>{({ jobs }) => (jobs.length > 0 ? table(jobs) : nothing)}</Loaded>
      {(after ?? next) && (
        <div className="row">
          {after && <Button onClick={() => setAfter(undefined)}>{text.newest}</Button>}
          {next && <Button onClick={() => setAfter(next)}>{text.older}</Button>}
        </div>
      )}
    </>
  );
}

function JobRow({ job }: { job: JobSummary }): ReactNode {
  return (
    <tr>
      <td>
        <Link to={jobPath(job.id)}>{job.skill}</Link>
      </td>
      <td>
        <JobBadge job={job} />
      </td>
      <td className="muted">
        <Time at={job.updated_at} />
      </td>
      <td>{!hasEnded(job) && <Progress job={job} />}</td>
      <td>{job.caller.name}</td>
      <td>{job.user ?? NONE}</td>
    </tr>
  );
}
