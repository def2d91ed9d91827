import { Injectable } from '@nestjs/common';
import {
  type AccountEntry,
  AccountStore,
  Catalog,
  type SkillVersion,
  type StoredConnection,
  whyCannotUse,
} from '#mesh-state';
import { type AccountOwner, SkillbusError } from '#protocol';
import type { ValidCall } from '../call/call.js';
import type { Failed } from '../call/outcome.js';
import { ownerOf } from './account.js';
import { Links } from './links.js';

/** The account that a call would use, whether or not the user has connected it. */
export interface CallAccount {
  connection: StoredConnection;
  owner: AccountOwner;
  id: string;
}

/** Decides whose account a call may use. */
@Injectable()
export class CallAccounts {
  constructor(
    private readonly catalog: Catalog,
    private readonly store: AccountStore,
    private readonly links: Links,
  ) {}

  /** Gives the reason if the skill may not use its connection, and throws if this call may not. */
  async find(call: ValidCall, skill: SkillVersion): Promise<CallAccount | string> {
    const { name, connection: wanted = '' } = skill.contract;
    if (whyCannotUse(this.catalog.connection(wanted), skill)) await this.catalog.refresh();
    const connection = this.catalog.connection(wanted);
    const fault = whyCannotUse(connection, skill);
    if (!connection || fault) return fault ?? '';

    if (call.replayOf?.request_id !== undefined) {
      throw forbidden(`${name} uses the end user's own account, which a replay may not.`);
    }
    // A draft's test has the publisher's own key, and so reaches no account but that caller's.
    const owner = ownerOf(call, call.key.caller);
    if (!owner) throw forbidden(`${name} uses an end user's account, and the call names no user.`);
    if (connection.verified_only && owner.person === undefined) {
      throw forbidden(
        `The connection ${wanted} is only for verified users. The user must sign in, or the ` +
          "agent's host must send their User-Token in place of On-Behalf-Of.",
      );
    }
    return { connection, owner, id: this.store.idOf(wanted, owner) };
  }

  /** It has no verdict, so it counts against neither the breaker nor a canary. */
  connectionRequired({ connection, owner }: CallAccount, entry: AccountEntry): Failed {
    const error = this.links.connectionRequired(connection, owner, entry);
    return { ok: false, error, ran: 'no', remedy: 'none', personal: true };
  }
}

function forbidden(message: string): SkillbusError {
  return SkillbusError.of('FORBIDDEN', message);
}
