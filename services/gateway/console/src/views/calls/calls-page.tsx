import { Activity, Download } from 'lucide-react';
import type { ReactNode } from 'react';
import { useTask } from '../../api/actions.js';
import { hasRole, useKey } from '../../api/session.js';
import { useFormat } from '../../i18n/format.js';
import { ActionResult, Button, Card, Empty, Note, Page, useParameters } from '../../ui/index.js';
import { useRememberedView } from '../last-view.js';
import { CallFilters } from './call-filters.js';
import { CallList } from './call-list.js';
import './calls.css';
import { exportCalls, MOST_EXPORTED } from './export-calls.js';
import { type Filters, isFromFigure, auditFilterOf, COUNT_FILTERS } from '../call-filter.js';
import { useText } from './text.js';

export function CallsPage(): ReactNode {
  const text = useText();
  const format = useFormat();
  const [filters] = useParameters<keyof Filters>();
  const isAdmin = hasRole(useKey(), 'admin');
  const mayRead = isAdmin || (filters.skill ?? filters.request_id) !== undefined;
  useRememberedView();
  const saving = useTask(exportCalls);
  const save = (
    <Button
      icon={Download}
      disabled={!mayRead}
      busy={saving.isPending}
      onClick={() => saving.run(filters)}
    >
      {text.export}
    </Button>
  );
  return (
    <Page title={text.title} actions={save}>
      <ActionResult action={saving} />
      {saving.data?.isWhole === false && (
        <Note tone="warn">{text.cutShort(format.count(MOST_EXPORTED))}</Note>
      )}
      <Card>
        <CallFilters mustChooseSkill={!isAdmin} />
        {isFromFigure(filters) && <CountNote />}
        {mayRead ? (
          <CallList key={JSON.stringify(filters)} filters={filters} />
        ) : (
          <Empty icon={Activity} title={text.chooseSkill}>
            {text.chooseSkillHint}
          </Empty>
        )}
      </Card>
    </Page>
  );
}

/** Says which figure the list belongs to, as no field shows that filter. */
function CountNote(): ReactNode {
  const text = useText().counted;
  const [filters, change] = useParameters<keyof Filters>();
  const { counted_as, counted_error, attempt_version, attempt_outcome } = auditFilterOf(filters);
  const onVersion = filters.attempts === 'failed' ? text.failedOn : text.triedOn;
  const sentences = [
    counted_as && text.as[counted_as],
    counted_error && text.error(counted_error),
    attempt_outcome && text.attempt(attempt_outcome),
    attempt_version && onVersion(attempt_version),
  ];
  const widen = () => change(Object.fromEntries(COUNT_FILTERS.map((name) => [name, ''])));
  return (
    <Note action={<Button onClick={widen}>{text.widen}</Button>}>
      {sentences.filter(Boolean).join(' ')}
    </Note>
  );
}
