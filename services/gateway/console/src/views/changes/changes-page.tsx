import { useInfiniteQuery } from '@tanstack/react-query';
import { History } from 'lucide-react';
import type { ReactNode } from 'react';
import type { RequestOf } from '#protocol';
import { hasRole, useKey } from '../../api/session.js';
import { readTrail } from '../../api/trail.js';
import { OwnSkills } from '../../figures/own-skills.js';
import { TimeRange } from '../../figures/time-range.js';
import { useFormat } from '../../i18n/format.js';
import {
  Button,
  Card,
  Checkbox,
  Empty,
  FilterSelect,
  FilterText,
  Loaded,
  Page,
  Table,
  useParameters,
} from '../../ui/index.js';
import { ChangeRow } from './change-row.js';
import './changes.css';
import { useText } from './text.js';

const TYPING_MS = 400;
const PAGE_SIZE = 100;
const SIGN_INS = ['sessions.open', 'sessions.close', 'sign_ins.open', 'sign_ins.refuse'];

type Filter = 'skill' | 'caller' | 'action' | 'since' | 'until' | 'sessions';

export function ChangesPage(): ReactNode {
  const text = useText();
  const [{ skill, caller, action, since, until, sessions }, change] = useParameters<Filter>();
  const isAdmin = hasRole(useKey(), 'admin');
  const mayAsk = isAdmin || skill !== undefined;
  const filter: RequestOf<'audit.query'> = {
    kinds: ['admin'],
    skill: skill?.trim(),
    caller: caller?.trim(),
    since,
    until,
    actions: action ? [action] : undefined,
    except_actions: (action ?? sessions) ? undefined : SIGN_INS,
  };
  return (
    <Page title={text.title} lead={text.lead}>
      <Card>
        <div className="row">
          {isAdmin ? (
            <FilterText name="skill" label={text.bySkill} delayMs={TYPING_MS} />
          ) : (
            <OwnSkills />
          )}
          <FilterText name="caller" label={text.byCaller} delayMs={TYPING_MS} />
          <FilterSelect
            name="action"
            label={text.action}
            options={{ '': text.anyAction, ...text.actions }}
          />
          <TimeRange />
          <Checkbox
            label={text.signIns}
            checked={!!sessions}
            onChange={(isOn) => change({ sessions: isOn ? '1' : '' })}
          />
        </div>
        {mayAsk ? (
          <Trail filter={filter} />
        ) : (
          <Empty icon={History} title={text.nameSkill}>
            {text.nameSkillHint}
          </Empty>
        )}
      </Card>
    </Page>
  );
}

function Trail({ filter }: { filter: RequestOf<'audit.query'> }): ReactNode {
  const text = useText();
  const format = useFormat();
  const trail = useInfiniteQuery({
    queryKey: ['changes', filter],
    queryFn: ({ pageParam, signal }) => readTrail(pageParam, PAGE_SIZE, signal),
    initialPageParam: filter,
    getNextPageParam: ({ next }) => next,
  });
  const archived = trail.data?.pages.at(-1)?.archived_through;
  return (
    <>
      <Loaded query={trail}>
        {({ pages }) => {
          const records = pages
            .flatMap((page) => page.records)
            .filter((each) => each.kind === 'admin');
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
                  <ChangeRow key={record.id} record={record} />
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
