import { useInfiniteQuery } from '@tanstack/react-query';
import { Bot, History } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { AdminRecord, AuditPage, AuditQuery } from '#protocol';
import { request } from '../../api/operations.js';
import { hasRole, useKey } from '../../api/session.js';
import { NONE, useFormat } from '../../i18n/format.js';
import {
  Badge,
  Button,
  Card,
  Empty,
  Facts,
  FilterInput,
  Loaded,
  Page,
  Table,
  Time,
  useParameters,
} from '../../ui/index.js';
import { skillPath } from '../paths.js';
import './changes.css';
import { useText } from './text.js';

const TYPING_MS = 400;
const REFRESH_MS = 5000;

export function ChangesPage(): ReactNode {
  const text = useText();
  const [{ skill, caller, sessions }, change] = useParameters<'skill' | 'caller' | 'sessions'>();
  const mayAsk = hasRole(useKey(), 'admin') || skill !== undefined;
  return (
    <Page title={text.title} lead={text.lead}>
      <Card>
        <div className="row">
          <FilterInput
            label={text.bySkill}
            value={skill}
            delayMs={TYPING_MS}
            onChange={(typed) => change({ skill: typed })}
          />
          <FilterInput
            label={text.byCaller}
            value={caller}
            delayMs={TYPING_MS}
            onChange={(typed) => change({ caller: typed })}
          />
          <label className="row">
            <input
              type="checkbox"
              checked={!!sessions}
              onChange={({ target }) => change({ sessions: target.checked ? '1' : '' })}
            />
            {text.signIns}
          </label>
        </div>
        {mayAsk ? (
          <Trail
            withSignIns={!!sessions}
            filter={{ kinds: ['admin'], skill: skill?.trim(), caller: caller?.trim(), limit: 100 }}
          />
        ) : (
          <Empty icon={History} title={text.nameSkill}>
            {text.nameSkillHint}
          </Empty>
        )}
      </Card>
    </Page>
  );
}

function Trail({ filter, withSignIns }: { filter: AuditQuery; withSignIns: boolean }): ReactNode {
  const text = useText();
  const format = useFormat();
  const trail = useInfiniteQuery({
    queryKey: ['changes', filter],
    queryFn: ({ pageParam, signal }) =>
      request('audit.query', { ...filter, after: pageParam }, signal),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page: AuditPage) => page.next,
    refetchInterval: REFRESH_MS,
  });
  const archived = trail.data?.pages.at(-1)?.archived_through;
  return (
    <>
      <Loaded query={trail}>
        {({ pages }) => {
          const records = pages
            .flatMap((page) => page.records)
            .filter((each) => each.kind === 'admin')
            .filter(({ action }) => withSignIns || !action.startsWith('sessions.'));
          if (records.length === 0)
            return (
              <Empty icon={History} title={text.none}>
                {text.noneHint}
              </Empty>
            );
          return (
            <div className="trail">
              <Table
                label={text.title}
                columns={[text.when, text.who, text.what, text.about, text.details]}
              >
                {records.map((record) => (
                  <Row key={record.id} record={record} />
                ))}
              </Table>
            </div>
          );
        }}
      </Loaded>
      {trail.hasNextPage && (
        <Button busy={trail.isFetchingNextPage} onClick={() => void trail.fetchNextPage()}>
          {text.older}
        </Button>
      )}
      {archived && <p className="muted">{text.archived(format.moment(archived))}</p>}
    </>
  );
}

function Row({ record }: { record: AdminRecord }): ReactNode {
  const text = useText();
  const { at, caller, action, skill, version, details } = record;
  const actions: Partial<Record<string, string>> = text.actions;
  const facts = Object.entries(details).map(([name, value]): [string, string] => [
    name,
    wordsFor(value),
  ]);
  return (
    <tr>
      <td className="muted">
        <Time at={at} />
      </td>
      <td className="nowrap">
        {caller?.id.startsWith('mesh:') ? <Badge icon={Bot}>{caller.name}</Badge> : caller?.name}
      </td>
      <td className="nowrap" title={action}>
        {actions[action] ?? action}
      </td>
      <td className="nowrap">
        {skill ? (
          <Link to={skillPath(skill)}>{`${skill} ${version ?? ''}`}</Link>
        ) : (
          wordsFor(details.name) || NONE
        )}
      </td>
      <td className="change-details">
        <details>
          <summary className="truncate">{wordsFor(details.reason) || text.details}</summary>
          <Facts facts={facts} />
        </details>
      </td>
    </tr>
  );
}

function wordsFor(value: unknown): string {
  if (value === undefined || value === null) return '';
  if (Array.isArray(value)) return value.map(wordsFor).join(', ');
  return typeof value === 'string' ? value : JSON.stringify(value);
}
