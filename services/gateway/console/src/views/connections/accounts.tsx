import { useInfiniteQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import type { ConnectedAccount } from '#protocol';
import { untilShown, useTask } from '../../api/actions.js';
import { request } from '../../api/operations.js';
import { Badge, Button, Dialog, Loaded, Table, Time } from '../../ui/index.js';
import { useText } from './text.js';

const PAGE_SIZE = 25;

export function Accounts({ connection }: { connection: string }): ReactNode {
  const text = useText();
  const [leaving, setLeaving] = useState<ConnectedAccount>();
  const listed = useInfiniteQuery({
    queryKey: ['connections.accounts', connection],
    queryFn: ({ pageParam: after, signal }) =>
      request('connections.accounts', { connection, all: true, limit: PAGE_SIZE, after }, signal),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: ({ next }) => next,
    // An account that is refreshed meanwhile comes again on a later page.
    select: ({ pages }) => [
      ...new Map(pages.flatMap(({ accounts }) => accounts).map((each) => [each.id, each])).values(),
    ],
  });
  const columns = [text.user, text.identity, text.state, text.since, { number: text.actions }];
  const rowOf = (account: ConnectedAccount): ReactNode => (
    <tr key={account.id}>
      <td>{account.user}</td>
      <td>{account.caller ? text.claimedBy(account.caller.name) : text.verified}</td>
      <td>
        <Badge tone={account.state === 'connected' ? 'good' : 'warn'}>
          {text.states[account.state]}
        </Badge>
      </td>
      <td>
        <Time at={account.connected_at} />
      </td>
      <td className="number">
        <Button
          aria-label={text.disconnectNamed(account.user, connection)}
          onClick={() => setLeaving(account)}
        >
          {text.disconnect}
        </Button>
      </td>
    </tr>
  );
  return (
    <>
      <Loaded query={listed}>
        {(accounts) =>
          accounts.length > 0 ? (
            <Table label={text.accountsAt(connection)} columns={columns}>
              {accounts.map(rowOf)}
            </Table>
          ) : (
            <p>{text.noAccounts}</p>
          )
        }
      </Loaded>
      {listed.hasNextPage && (
        <Button onClick={() => void listed.fetchNextPage()}>{text.more}</Button>
      )}
      {leaving && <Disconnect account={leaving} onClose={() => setLeaving(undefined)} />}
    </>
  );
}

function Disconnect(props: { account: ConnectedAccount; onClose: () => void }): ReactNode {
  const { account, onClose } = props;
  const text = useText();
  const leaving = useTask(({ connection, id }: ConnectedAccount) =>
    untilShown(request('connections.disconnect', { connection, account: id })),
  );
  return (
    <Dialog
      title={text.disconnectNamed(account.user, account.connection)}
      onClose={onClose}
      action={leaving}
      confirm={{ label: text.disconnect, danger: true, run: () => leaving.run(account, onClose) }}
    >
      <p>{text.disconnectHint}</p>
    </Dialog>
  );
}
