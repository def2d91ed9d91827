import { Injectable } from '@nestjs/common';
import { traitsOf } from '#contract';
import type { AccountEntry } from '#mesh-state';
import { meshError, SkillbusError } from '#protocol';
import { within } from '#service-kit';
import { isWrite, timeLeft, type ValidCall } from '../call/call.js';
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
    const needsToken = call.skill.contract.connection !== undefined && !call.attempt?.isSent;
    return needsToken ? this.attach(call, next) : next(call);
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
    const account = usableAccount(entry, found, rejected);
    if (!account) return this.accounts.connectionRequired(found, entry);

    const deadline = Math.min(call.deadline, Date.now() + call.skill.contract.timeout_ms);
    const connection = this.renewals.tokenFor(found.connection, entry.id, account, deadline);
    // A copy, so that no outer stage can store the token with the call.
    const outcome = await next({ ...call, connection });
    if (outcome.ok || rejected) return outcome;

    const { token } = connection;
    if (outcome.isTokenRejected) {
      const doubt = { token, cause: 'rejected' } as const;
      // An attempt that is followed can be sent only once.
      return call.attempt
        ? this.checkGrant(call, found, { ...outcome, remedy: 'retry' }, doubt)
        : this.attempt(call, found, next, doubt);
    }
    // A handler's own requests cannot be seen from here.
    const hasThrown = outcome.ran === 'yes' && outcome.error.code === 'SKILL_FAILED';
    return hasThrown && traitsOf(call.skill.contract).hasCode
      ? this.checkGrant(call, found, outcome, { token, cause: 'failed' })
      : outcome;
  }

  /** Asks the provider whether a revoked account is why the attempt failed. */
  private async checkGrant(
    call: ValidCall,
    found: CallAccount,
    failed: Failed,
    doubt: Doubt,
  ): Promise<Failed> {
    const entry = await this.current(call, found, doubt);
    if ('error' in entry || usableAccount(entry, found, doubt)) return failed;
    // A write may have done part of its work, so its error stands. The next call asks to connect.
    if (isWrite(call) && failed.ran !== 'no')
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
function usableAccount(
  { account }: AccountEntry,
  { connection }: CallAccount,
  doubt?: Doubt,
): WorkingAccount | undefined {
  if (!isWorking(account, connection)) return undefined;
  const { access_token, refresh_token } = account.tokens;
  const isDead = doubt?.cause === 'rejected' && doubt.token === access_token && !refresh_token;
  return isDead ? undefined : account;
}
