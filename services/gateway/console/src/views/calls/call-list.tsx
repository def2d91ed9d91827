import { Activity, Pause, Play, SearchX } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import { Link } from 'react-router';
import type { CallRecord } from '#protocol';
import { NONE, useFormat } from '../../i18n/format.js';
import { Button, Empty, Loaded, Table } from '../../ui/index.js';
import { type Filters, isCall } from '../call-filter.js';
import { callPath } from '../paths.js';
import { KindBadges, Outcome } from './outcome.js';
import { useText } from './text.js';
import { isKept, useCalls } from './use-calls.js';

/** The row whose call was opened. The list comes back paused, with the focus on that row. */
let opened: { filters: string; id: string } | undefined;

export function CallList({ filters }: { filters: Filters }): ReactNode {
  const text = useText();
  const format = useFormat();
  const subject = JSON.stringify(filters);
  const [returnTo] = useState(() =>
    opened?.filters === subject && isKept(filters) ? opened.id : undefined,
  );
  useEffect(() => {
    opened = undefined;
    if (returnTo) document.getElementById(returnTo)?.focus();
  }, [returnTo]);
  const [isFollowing, setFollowing] = useState(returnTo === undefined);
  // A row must not move away from under a click.
  const [isPointedAt, setPointedAt] = useState(false);
  const calls = useCalls(filters, isFollowing && !isPointedAt);
  const records = calls.data?.pages.flatMap((page) => page.records.filter(isCall)) ?? [];
  const archivedThrough = calls.data?.pages.at(-1)?.archived_through;
  const isLive = isFollowing && !isPointedAt && !calls.isError;
  const isFiltered = Object.keys(filters).length > 0;

  const showOlder = () => {
    setFollowing(false);
    void calls.fetchNextPage();
  };
  const { skill, version, caller, user } = text.filters;
  const table = (
    <div
      className="calls"
      onPointerMove={({ pointerType }) => setPointedAt(pointerType === 'mouse')}
      onPointerLeave={() => setPointedAt(false)}
    >
      <Table
        label={text.title}
        columns={[text.time, skill, text.outcome, version, caller, user, { number: text.duration }]}
      >
        {records.map((record) => (
          <CallRow
            key={record.id}
            record={record}
            onOpen={() => {
              opened = { filters: subject, id: record.id };
            }}
          />
        ))}
      </Table>
    </div>
  );
  const following = (
    <>
      <span className={`pulse ${isLive ? 'good' : 'neutral'}`}>
        {isLive ? text.live : isFollowing && isPointedAt ? text.held : text.paused}
      </span>
      <Button
        kind="quiet"
        icon={isFollowing ? Pause : Play}
        onClick={() => setFollowing(!isFollowing)}
      >
        {isFollowing ? text.pause : text.follow}
      </Button>
    </>
  );
  const nothing = (
    <Empty icon={isFiltered ? SearchX : Activity} title={isFiltered ? text.noMatch : text.none}>
      {isFiltered ? text.noMatchHint : text.noneHint}
    </Empty>
  );
  return (
    <>
      {filters.until === undefined && <div className="row between following">{following}</div>}
      <Loaded query={calls}>{() => (records.length > 0 ? table : nothing)}</Loaded>
      {calls.hasNextPage && (
        <Button busy={calls.isFetchingNextPage} onClick={showOlder}>
          {text.older}
        </Button>
      )}
      {archivedThrough && <p className="muted">{text.archived(format.moment(archivedThrough))}</p>}
    </>
  );
}

function CallRow({ record, onOpen }: { record: CallRecord; onOpen: () => void }): ReactNode {
  const text = useText();
  const format = useFormat();
  const { id, at, skill, request_id, attempts } = record;
  const isToday = new Date(at).toDateString() === new Date().toDateString();
  return (
    <tr>
      <td className="muted">
        <time dateTime={at} title={format.moment(at)}>
          {isToday ? format.clock(at) : `${format.day(at)} ${format.minute(at)}`}
        </time>
      </td>
      <td>
        <Link id={id} to={callPath(request_id, skill)} onClick={onOpen}>
          {skill}
        </Link>{' '}
        <KindBadges {...record} />
      </td>
      <td>
        <Outcome {...record} />{' '}
        {record.fallback && <small className="muted">{record.fallback.reason} </small>}
        {attempts.length > 1 && <small className="muted">{text.tries(attempts.length)}</small>}
      </td>
      <td>{record.version ?? NONE}</td>
      <td>{record.caller?.name ?? NONE}</td>
      <td>{record.user ?? NONE}</td>
      <td className="number">{format.duration(record.duration_ms)}</td>
    </tr>
  );
}
