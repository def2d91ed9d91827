import { SearchX } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link, useParams } from 'react-router';
import { KINDS } from '#contract';
import type { CallRecord } from '#protocol';
import { useOperation } from '../../api/operations.js';
import { hasRole, useKey } from '../../api/session.js';
import { useFormat } from '../../i18n/format.js';
import {
  Card,
  Empty,
  Facts,
  Loaded,
  MeshMessage,
  Note,
  Page,
  useParameters,
} from '../../ui/index.js';
import { lastViewOf } from '../last-view.js';
import { callPath, callsPath, skillPath } from '../paths.js';
import { Attempts, Payloads } from './call-parts.js';
import './calls.css';
import { type Filters, isCall } from '../call-filter.js';
import { KindBadges } from './outcome.js';
import { Outcome } from './outcome.js';
import { Replay } from './replay.js';
import { useText } from './text.js';
import { Timeline } from './timeline.js';

/** Which record stands for the whole call, the best first. */
const LEADING: CallRecord['kind'][] = ['reply', 'shadow', 'late', 'step', 'intent'];

export function CallPage(): ReactNode {
  const text = useText();
  const { id = '' } = useParams();
  const [{ skill }] = useParameters<'skill'>();
  const isAdmin = hasRole(useKey(), 'admin');
  const query = useOperation('audit.query', {
    request_id: id,
    limit: 1000,
  });
  const records = query.data?.records.filter(isCall).reverse() ?? [];
  // A publisher may see only the steps of a call. Then the one that its link names comes first.
  const [call] = LEADING.flatMap((kind) =>
    records
      .filter((record) => record.kind === kind)
      .sort((a, b) => Number(b.skill === skill) - Number(a.skill === skill)),
  );

  const open = call?.version && (
    <Link className="button" to={skillPath(call.skill)}>
      {text.openSkill}
    </Link>
  );
  const list = lastViewOf('/calls') ?? callsPath({ skill: isAdmin ? undefined : call?.skill });
  return (
    <Page
      title={call?.skill ?? text.title}
      back={{ to: list, label: text.title }}
      lead={<code>{id}</code>}
      badges={
        call && (
          <>
            <Outcome {...call} />
            <KindBadges {...call} />
          </>
        )
      }
      actions={open}
    >
      <Loaded query={query}>
        {() =>
          call ? (
            <Call key={call.id} call={call} records={records} seesSteps={isAdmin} />
          ) : (
            <Empty icon={SearchX} title={text.notFound}>
              {text.notFoundHint}
            </Empty>
          )
        }
      </Loaded>
    </Page>
  );
}

interface CallProps {
  call: CallRecord;
  records: CallRecord[];
  seesSteps: boolean;
}

function Call({ call, records, seesSteps }: CallProps): ReactNode {
  const text = useText();
  const others = records.filter((record) => record !== call);
  const steps = others.filter(({ kind }) => kind === 'step');
  const late = others.find(({ kind, skill }) => kind === 'late' && skill === call.skill);
  const { skill: name, version } = call;
  const inspection = useOperation(
    'inspect',
    { name, version },
    { enabled: !seesSteps && !!version },
  );
  const hidesSteps = !seesSteps && !!inspection.data && KINDS[inspection.data.skill.kind].composite;
  return (
    <>
      {call.kind === 'intent' && <Note tone="warn">{text.onlyIntent}</Note>}
      {call.repeat_of && <Note tone="neutral">{text.isRepeat}</Note>}
      {late && (
        <Note tone="warn">
          {text.late} <Outcome {...late} />
        </Note>
      )}
      {call.fallback && (
        <Note tone="warn">
          {text.fellBack(call.fallback.reason)}{' '}
          <MeshMessage error={{ code: call.fallback.reason, message: call.fallback.message }} />
        </Note>
      )}
      <div className="main-and-aside">
        <div className="stack">
          {steps.length > 0 && (
            <Card title={text.steps}>
              <Timeline call={call} steps={steps} />
            </Card>
          )}
          {hidesSteps && <Note tone="neutral">{text.stepsHidden}</Note>}
          <Card title={steps.length > 0 && text.wholeCall}>
            <Payloads record={late ? { ...late, input: call.input } : call} />
          </Card>
          {call.attempts.length > 0 && (
            <Card title={text.attempts}>
              <Attempts attempts={call.attempts} />
            </Card>
          )}
          {call.kind === 'reply' && call.version && <Replay call={call} />}
        </div>
        <Card title={text.details}>
          <Details call={call} />
        </Card>
      </div>
    </>
  );
}

function Details({ call }: { call: CallRecord }): ReactNode {
  const text = useText();
  const format = useFormat();
  const isAdmin = hasRole(useKey(), 'admin');
  const alike = (name: keyof Filters, value?: string) =>
    value && (
      <Link to={callsPath({ skill: isAdmin ? undefined : call.skill, [name]: value })}>
        {value}
      </Link>
    );
  const other = (id?: string) => id && <Link to={callPath(id, call.skill)}>{id}</Link>;
  const code = (value?: string) => value && <code>{value}</code>;
  return (
    <Facts
      facts={[
        [text.time, format.moment(call.at)],
        [text.duration, format.duration(call.duration_ms)],
        [text.filters.version, call.version],
        [text.facts.source, call.source && text.sources[call.source]],
        [text.filters.caller, alike('caller', call.caller?.name)],
        [text.filters.user, alike('user', call.user)],
        [text.facts.verified, call.user && text.verified[call.user_verified ? 'yes' : 'no']],
        [text.filters.conversation, alike('conversation', call.conversation)],
        [text.facts.idempotency, code(call.idempotency_key)],
        [text.facts.approval, code(call.approval_id)],
        [text.facts.trace, code(call.trace_id)],
        [text.facts.repeats, other(call.repeat_of)],
        [text.facts.replays, other(call.replay_of)],
      ]}
    />
  );
}
