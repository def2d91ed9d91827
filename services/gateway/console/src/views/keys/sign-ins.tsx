import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import type { SignIn } from '#protocol';
import { untilShown, useTask } from '../../api/actions.js';
import { allItems, request } from '../../api/operations.js';
import { Button, Card, Dialog, Loaded, Table, Time } from '../../ui/index.js';
import { Reach, ROWS_AT_ONCE } from './key-row.js';
import { useText } from './text.js';

/** The MCP clients that people have signed in to. A mesh that has none shows nothing. */
export function SignIns({ filter }: { filter: string }): ReactNode {
  const text = useText();
  const query = useQuery({
    queryKey: ['sign_ins.list'],
    queryFn: ({ signal }) => allSignIns(signal),
  });
  const [revoking, setRevoking] = useState<SignIn>();
  const [rowCount, setRowCount] = useState(ROWS_AT_ONCE);
  const rows = (query.data ?? []).filter(({ id, user, client }) =>
    [id, user, client.name].join(' ').toLowerCase().includes(filter),
  );
  if (rows.length === 0 && !query.isError && !revoking) return null;

  const { title, person, client, refreshed, older } = text.signIns;
  const columns = [person, client, text.reach, text.state, refreshed, { number: text.actions }];
  return (
    <Card title={title}>
      <Loaded query={query}>
        {() => (
          <div className="keys">
            <Table label={title} columns={columns}>
              {rows.slice(0, rowCount).map((signIn) => (
                <SignInRow key={signIn.id} signIn={signIn} onRevoke={() => setRevoking(signIn)} />
              ))}
            </Table>
          </div>
        )}
      </Loaded>
      {rows.length > rowCount && (
        <Button onClick={() => setRowCount(rowCount + ROWS_AT_ONCE)}>{older}</Button>
      )}
      {revoking && <RevokeSignIn signIn={revoking} onClose={() => setRevoking(undefined)} />}
    </Card>
  );
}

function SignInRow({ signIn, onRevoke }: { signIn: SignIn; onRevoke: () => void }): ReactNode {
  const text = useText();
  const { user, client, permissions, calls_in, created_at, refreshed_at, expires_at } = signIn;
  return (
    <tr>
      <td className="name">
        <strong>{user}</strong>
      </td>
      <td className="name">
        {client.name}
        <div className="muted">{client.returns_to}</div>
      </td>
      <td>
        <Reach roles={['agent']} permissions={permissions} domains={[]} calls_in={calls_in} />
      </td>
      <td className="nowrap">
        {text.ends} <Time at={expires_at} />
      </td>
      <td>
        <Time at={refreshed_at ?? created_at} />
      </td>
      <td className="number">
        <Button label={text.signIns.revokeNamed(user, client.name)} onClick={onRevoke}>
          {text.revoke}
        </Button>
      </td>
    </tr>
  );
}

function RevokeSignIn({ signIn, onClose }: { signIn: SignIn; onClose: () => void }): ReactNode {
  const text = useText();
  const revoking = useTask((sign_in: string) =>
    untilShown(request('sign_ins.revoke', { sign_in })),
  );
  return (
    <Dialog
      title={text.signIns.revokeNamed(signIn.user, signIn.client.name)}
      onClose={onClose}
      action={revoking}
      confirm={{ label: text.revoke, danger: true, run: () => revoking.run(signIn.id, onClose) }}
    >
      <p>{text.signIns.revokeHint}</p>
    </Dialog>
  );
}

/** Newest first. */
async function allSignIns(signal: AbortSignal): Promise<SignIn[]> {
  const all = await allItems('sign_ins', (page) => request('sign_ins.list', page, signal));
  return all.sort((a, b) => b.created_at.localeCompare(a.created_at));
}
