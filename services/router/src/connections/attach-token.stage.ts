import { Injectable } from '@nestjs/common';
import { traitsOf } from '#contract';
import type { AccountEntry } from '#mesh-state';
import { meshError, SkillbusError } from '#protocol';
import { within } from '#service-kit';
import { isJobCall, timeLeft, type ValidCall } from '../call/call.js';
import type { Failed, Outcome } from '../call/outcome.js';
import type { Handler, Stage } from '../call/stage.js';
import { failure } from '../dispatch/run-result.js';
import { isWorking, type WorkingAccount } from './account.js';
import { type CallAccount, CallAccounts } from './call-accounts.js';
import { Renewals } from './renewals.js';
import { type Doubt, TokenSource } from './token-source.js';

/** Gives each attempt the end user's current token, and finds out when that has been revoked. */
@Injectable()
export class AttachToken implements Stage<ValidCall> {
  constructor(
    private readonly accounts: CallAccounts,
    private readonly tokens: TokenSource,
    private readonly renewals: Renewals,
  ) {}

  handle(call: ValidCall, next: Handler<ValidCall>): Promise<Outcome> {
    // A job's attempt that another router has sent has its token, and must be followed to its end.
    const isSent = isJobCall(call) && call.run.record.handler?.attempt !== undefined;
    return call.skill.contract.connection === undefined || isSent
      ? next(call)
      : this.attach(call, next);
  }

  private async attach(call: ValidCall, next: Handler<ValidCall>): Promise<Outcome> {
    const found = await this.accounts.find(call, call.skill);
    if (typeof found === 'string') {
      return failure({ reason: 'cannot_start', ran: 'no', message: found }, call.skill);
    }
    // Whatever the contract says of its cache, the answer is this user's alone.
    return { ...(await this.attempt(call, found, next)), personal: true };
  }

  /** A rejected token means that nothing ran, so the call is sent once more, with a new one. */
  private async attempt(
    call: ValidCall,
    found: CallAccount,
    next: Handler<ValidCall>,
    rejected?: Doubt,
  ): Promise<Outcome> {
    const entry = await this.current(call, found, rejected);
    if ('error' in entry) return entry;
    const { account } = entry;
    if (!isWorking(account, found.connection) || (rejected && !canRecover(account, rejected))) {
      return this.accounts.connectionRequired(found, entry);
    }

    const deadline = Math.min(call.deadline, Date.now() + call.skill.contract.timeout_ms);
    const connection = this.renewals.tokenFor(found.connection, entry.id, account, deadline);
    // A copy, so that no outer stage can store the token with the call.
    const outcome = await next({ ...call, connection });
    if (outcome.ok || rejected) return outcome;

    const { token } = connection;
    if (outcome.isTokenRejected)
      return this.attempt(call, found, next, { token, cause: 'rejected' });
    const isHandlerFault = traitsOf(call.skill.contract).hasCode && outcome.ran === 'yes';
    return isHandlerFault && outcome.error.code === 'SKILL_FAILED'
      ? this.afterHandlerFailed(call, found, outcome, token)
      : outcome;
  }

  /** A handler's requests cannot be seen from here, so the provider is asked whether the grant stands. */
  private async afterHandlerFailed(
    call: ValidCall,
    found: CallAccount,
    failed: Failed,
    token: string,
  ): Promise<Failed> {
    const entry = await this.current(call, found, { token, cause: 'failed' });
    if ('error' in entry || isWorking(entry.account, found.connection)) return failed;
    // A write may have done part of its work, so its error stands. The next call asks to connect.
    if (call.skill.contract.effect === 'write')
      return { ...failed, remedy: 'none', verdict: 'excused' };
    return this.accounts.connectionRequired(found, entry);
  }

  private async current(
    call: ValidCall,
    { connection, id }: CallAccount,
    doubt?: Doubt,
  ): Promise<AccountEntry | Failed> {
    const message = `The user's token for ${connection.name} could not be had in time, so nothing ran. Try again shortly.`;
    let error = meshError('UNAVAILABLE', message);
    try {
      const entry = await within(timeLeft(call), this.tokens.current(connection, id, doubt));
      if (entry) return entry;
    } catch (thrown) {
      if (thrown instanceof SkillbusError) error = thrown.body;
    }
    return { ok: false, error, ran: 'no', remedy: 'retry', verdict: 'excused', unserved: true };
  }
}

/** Without a refresh token, only the user can replace a token that was rejected. */
function canRecover({ tokens }: WorkingAccount, { token }: Doubt): boolean {
  return tokens.refresh_token !== undefined || tokens.access_token !== token;
}
