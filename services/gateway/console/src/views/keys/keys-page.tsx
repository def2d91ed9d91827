import { useQuery } from '@tanstack/react-query';
import { Plus, SearchX } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { type KeyInfo, stateOfKey } from '#protocol';
import { allItems, request } from '../../api/operations.js';
import { useMeshText } from '../../i18n/mesh-text.js';
import {
  Button,
  Card,
  Empty,
  FilterText,
  Loaded,
  Page,
  Segments,
  Table,
  useParameters,
} from '../../ui/index.js';
import { CreateKey } from './create-key.js';
import { KeyRow, ROWS_AT_ONCE } from './key-row.js';
import { SignIns } from './sign-ins.js';
import './keys.css';
import { RevokeKey } from './revoke-key.js';
import { RotateKey } from './rotate-key.js';
import { useText } from './text.js';

export function KeysPage(): ReactNode {
  const text = useText();
  const meshText = useMeshText();
  const [{ q = '', all }, change] = useParameters<'q' | 'all'>();
  const keys = useQuery({ queryKey: ['keys.list'], queryFn: ({ signal }) => allKeys(signal) });
  const [isCreating, setCreating] = useState(false);
  const [rotating, setRotating] = useState<KeyInfo>();
  const [revoking, setRevoking] = useState<KeyInfo>();
  const [rowCount, setRowCount] = useState(ROWS_AT_ONCE);
  const existing = keys.data ?? [];

  const isShown = (key: KeyInfo) =>
    (all !== undefined || stateOfKey(key) === 'active') &&
    [key.caller.name, key.id, ...key.roles, ...key.roles.map(meshText.role)]
      .join(' ')
      .toLowerCase()
      .includes(q.trim().toLowerCase());
  const rows = existing.filter((key) => isShown(key) && standsForItsRow(key, existing));
  const columns = [
    text.name,
    text.roles,
    text.reach,
    text.state,
    text.created,
    { number: text.actions },
  ];
  const create = (
    <Button kind="primary" icon={Plus} disabled={!keys.data} onClick={() => setCreating(true)}>
      {text.create}
    </Button>
  );
  return (
    <Page title={text.title} lead={text.lead} actions={create}>
      <Loaded query={keys}>
        {() => (
          <Card>
            <div className="row between">
              <FilterText name="q" label={text.filter} />
              <Segments<'active' | 'all'>
                label={text.show}
                options={text.shown}
                value={all ? 'all' : 'active'}
                onChange={(value) => change({ all: value === 'all' ? '1' : '' })}
              />
            </div>
            {rows.length > 0 ? (
              <div className="keys">
                <Table label={text.title} columns={columns}>
                  {rows.slice(0, rowCount).map((key) => (
                    <KeyRow
                      key={key.id}
                      info={key}
                      onRotate={() => setRotating(key)}
                      onRevoke={() => setRevoking(key)}
                    />
                  ))}
                </Table>
              </div>
            ) : (
              <Empty icon={SearchX} title={text.none} />
            )}
            {rows.length > rowCount && (
              <Button onClick={() => setRowCount(rowCount + ROWS_AT_ONCE)}>{text.older}</Button>
            )}
          </Card>
        )}
      </Loaded>
      <SignIns filter={q.trim().toLowerCase()} />
      {isCreating && <CreateKey existing={existing} onClose={() => setCreating(false)} />}
      {rotating && <RotateKey info={rotating} onClose={() => setRotating(undefined)} />}
      {revoking && (
        <RevokeKey info={revoking} existing={existing} onClose={() => setRevoking(undefined)} />
      )}
    </Page>
  );
}

/** Newest first. */
async function allKeys(signal: AbortSignal): Promise<KeyInfo[]> {
  const keys = await allItems('keys', (page) => request('keys.list', page, signal));
  return keys.sort((a, b) => b.created_at.localeCompare(a.created_at));
}

/** A person has one row, however many browsers they are signed in with. */
function standsForItsRow(key: KeyInfo, all: KeyInfo[]): boolean {
  return !key.session || all.find(({ caller }) => caller.id === key.caller.id) === key;
}
