import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { readTrail } from '../../api/trail.js';
import type { CountedHealth } from '../../figures/queries.js';
import { useFormat } from '../../i18n/format.js';
import { Card, MeshMessage } from '../../ui/index.js';
import { isCall } from '../call-filter.js';
import { callsPath } from '../paths.js';
import { useText } from './text.js';

export function Rankings({ health }: { health: CountedHealth }): ReactNode {
  const text = useText();
  const { name: skill, since, until } = health;
  const errors = health.top_errors.map(({ code, calls }) => ({
    label: code,
    calls,
    to: callsPath({ skill, since, until, counted_error: code }),
    detail: <LatestMessage skill={skill} since={since} code={code} />,
  }));
  const callers = health.top_callers.map(({ caller, calls }) => ({
    label: caller.name,
    calls,
    // Two keys can have one name.
    to: callsPath({ skill, since, until, caller: caller.id, counted_as: 'call_or_repeat' }),
  }));
  return (
    <div className="columns">
      <Card title={text.topErrors}>
        {errors.length > 0 ? (
          <Ranking entries={errors} tone="bad" />
        ) : (
          <p className="muted">{text.noErrors}</p>
        )}
      </Card>
      <Card title={text.topCallers}>
        <Ranking entries={callers} tone="info" />
      </Card>
    </div>
  );
}

interface RankingProps {
  entries: { label: string; calls: number; to: string; detail?: ReactNode }[];
  tone: 'bad' | 'info';
}

function Ranking({ entries, tone }: RankingProps): ReactNode {
  const format = useFormat();
  const most = Math.max(...entries.map(({ calls }) => calls));
  return (
    <ol className={`ranking ${tone}`}>
      {entries.map(({ label, calls, to, detail }, index) => (
        <li key={index}>
          <Link to={to} style={{ backgroundSize: `${(100 * calls) / most}% 100%` }}>
            <span className="truncate">{label}</span>{' '}
            <span className="number">{format.count(calls)}</span>
          </Link>
          {detail}
        </li>
      ))}
    </ol>
  );
}

/** A rare error takes long to find among many calls, so its message is read seldom. */
const MESSAGE_REFRESH_MS = 60_000;

function LatestMessage({
  skill,
  since,
  code,
}: Record<'skill' | 'since' | 'code', string>): ReactNode {
  const { data } = useQuery({
    queryKey: ['latest error', skill, code],
    queryFn: ({ signal }) => readTrail({ skill, since, counted_error: code }, 1, signal),
    refetchInterval: MESSAGE_REFRESH_MS,
  });
  const call = data?.records.find(isCall);
  const error = call?.error ?? (call?.fallback && { code, message: call.fallback.message });
  return (
    error && (
      <p className="muted">
        <MeshMessage error={error} />
      </p>
    )
  );
}
