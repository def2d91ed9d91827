import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import type { KeyInfo, OperationName, Role } from '#protocol';
import { exchange, outputOf } from './http.js';
import { OPERATIONS } from './protocol.js';
import { queries } from './queries.js';

interface Session {
  key: KeyInfo;
  csrf: string;
}

const SESSION = ['session'];

/** Its data is null while nobody is signed in. */
export function useSession(): UseQueryResult<Session | null> {
  return useQuery({ queryKey: SESSION, queryFn: readSession, staleTime: 30_000 });
}

async function readSession(): Promise<Session | null> {
  const reply = await exchange<Session>('/auth/session');
  const session = !reply.ok && reply.error.code === 'UNAUTHENTICATED' ? null : outputOf(reply);
  if (session?.key.id !== currentSession()?.key.id) forgetAnswers();
  return session;
}

function currentSession(): Session | undefined {
  return queries.getQueryData<Session | null>(SESSION) ?? undefined;
}

/** What one person was shown must not be there for the next. */
function forgetAnswers(): void {
  queries.removeQueries({ predicate: ({ queryKey }) => queryKey[0] !== SESSION[0] });
}

export function sessionHeaders(): Record<string, string> {
  return { 'Content-Type': 'application/json', 'X-CSRF-Token': currentSession()?.csrf ?? '' };
}

export function recheckSession(): Promise<void> {
  return queries.invalidateQueries({ queryKey: SESSION });
}

export async function signIn(key: string): Promise<void> {
  const body = JSON.stringify({ key });
  outputOf(await exchange('/auth/key', { method: 'POST', headers: sessionHeaders(), body }));
  await recheckSession();
}

export async function signOut(): Promise<void> {
  await exchange('/auth/out', { method: 'POST', headers: sessionHeaders(), body: '{}' });
  await recheckSession();
}

/** For views, which are shown only to someone who is signed in. */
export function useKey(): KeyInfo {
  const session = useSession().data;
  if (!session) throw new Error('Nobody is signed in.');
  return session.key;
}

export function hasRole({ roles }: KeyInfo, role: Role): boolean {
  return roles.includes('admin') || roles.includes(role);
}

/** Decides only what is offered. The mesh decides what is allowed. */
export function may(key: KeyInfo, operation: OperationName): boolean {
  return OPERATIONS[operation].roles.some((role) => hasRole(key, role));
}
