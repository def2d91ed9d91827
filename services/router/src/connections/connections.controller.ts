import { Controller } from '@nestjs/common';
import { AccountStore, type Actor, isAdmin, Operation, PersonProofs } from '#mesh-state';
import {
  type AccountOwner,
  type ConnectedAccount,
  type ConnectionToken,
  type ConnectStart,
  HEADERS,
  type InternalOperations,
  type InternalSubject,
  type OutputOf,
  type ParsedRequest,
  SkillbusError,
} from '#protocol';
import { Internal } from '#service-kit';
import { authorOf, ownerOf } from './account.js';
import { ConnectFlow } from './connect-flow.js';
import { ConnectedAccounts } from './connected-accounts.js';
import { Renewals } from './renewals.js';

type Asked<Subject extends InternalSubject> = InternalOperations[Subject]['request'];

@Controller()
export class ConnectionsController {
  constructor(
    private readonly accounts: ConnectedAccounts,
    private readonly store: AccountStore,
    private readonly flow: ConnectFlow,
    private readonly renewals: Renewals,
    private readonly proofs: PersonProofs,
  ) {}

  @Operation('connections.accounts')
  list(
    actor: Actor,
    { all, ...query }: ParsedRequest<'connections.accounts'>,
  ): Promise<OutputOf<'connections.accounts'>> {
    if (all) requireAdmin(actor);
    return this.accounts.list(all ? undefined : requireOwner(actor), query);
  }

  @Operation('connections.disconnect')
  async disconnect(
    actor: Actor,
    { connection, account }: ParsedRequest<'connections.disconnect'>,
  ): Promise<OutputOf<'connections.disconnect'>> {
    if (account !== undefined) requireAdmin(actor);
    const id = account ?? this.store.idOf(connection, requireOwner(actor));
    if (!id.endsWith(`.${connection}`)) {
      throw SkillbusError.of('BAD_REQUEST', `That account is not at the connection ${connection}.`);
    }
    return { account: await this.accounts.disconnect(actor, id) };
  }

  @Internal('mesh.connections.own')
  async own({
    proof,
    disconnect,
  }: Asked<'mesh.connections.own'>): Promise<{ user: string; accounts: ConnectedAccount[] }> {
    const { user, person } = this.proofs.open(proof);
    const owner = { user, person };
    const { accounts } = await this.accounts.list(owner, { limit: Infinity });
    const unwanted = accounts.find(({ connection }) => connection === disconnect);
    if (unwanted) await this.accounts.disconnect(authorOf(owner), unwanted.id);
    return { user, accounts: accounts.filter((account) => account !== unwanted) };
  }

  @Internal('mesh.connections.start')
  start({ link, proof }: Asked<'mesh.connections.start'>): Promise<ConnectStart> {
    return this.flow.start(link, proof);
  }

  @Internal('mesh.connections.finish')
  finish({
    connection,
    query,
    attempt,
  }: Asked<'mesh.connections.finish'>): Promise<ConnectedAccount> {
    return this.flow.finish(connection, query, attempt);
  }

  @Internal('mesh.connections.renew')
  renew({ ticket }: Asked<'mesh.connections.renew'>): Promise<ConnectionToken> {
    return this.renewals.renew(ticket);
  }
}

function requireOwner(actor: Actor): AccountOwner {
  const owner = ownerOf(actor, actor.caller);
  if (owner) return owner;
  const message = `Accounts belong to end users. Name one in the ${HEADERS.user} header.`;
  throw SkillbusError.of('FORBIDDEN', message, { reason: { kind: 'user_required' } });
}

function requireAdmin({ key }: Actor): void {
  if (isAdmin(key)) return;
  throw SkillbusError.of('FORBIDDEN', "Only an admin may see or remove other people's accounts.", {
    reason: { kind: 'missing_role', roles: ['admin'] },
  });
}
