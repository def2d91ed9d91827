import type { Author, StoredAccount, StoredConnection, Tokens } from '#mesh-state';
import type { AccountOwner, Caller, ConnectedAccount, EndUser } from '#protocol';
import { newId } from '#service-kit';

export type WorkingAccount = StoredAccount & { tokens: Tokens };

/** Any key can claim a user, so a claim reaches only what was connected through that same caller. */
export function ownerOf({ user, person }: EndUser, caller: Caller): AccountOwner | undefined {
  if (user === undefined) return undefined;
  return person === undefined ? { user, caller } : { user, person };
}

/** Whether the account has a token that works or can be refreshed, as far as is known. */
export function isWorking(
  account: StoredAccount | undefined,
  { generation }: StoredConnection,
): account is WorkingAccount {
  if (!account?.tokens || account.generation !== generation) return false;
  return account.tokens.refresh_token !== undefined || !hasExpired(account.tokens);
}

export function hasExpired({ expires_at = Infinity }: Tokens): boolean {
  return expires_at <= Date.now();
}

/** A verified user acts as themselves, and a claimed one as the caller who named them. */
export function authorOf({ user, person = '', caller }: AccountOwner): Author {
  return { caller: caller ?? { id: person, name: user }, requestId: newId() };
}

export function summaryOf(
  id: string,
  account: StoredAccount,
  current: StoredConnection,
): ConnectedAccount {
  const { connection, user, person, caller, connected_at } = account;
  const state = isWorking(account, current) ? 'connected' : 'revoked';
  return { id, connection, user, person, caller, state, connected_at };
}
