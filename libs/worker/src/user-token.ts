import { setTimeout as sleep } from 'node:timers/promises';
import { type ConnectionToken, type RunOutcome, SkillbusError } from '#protocol';
import type { Run } from './run.js';
import type { Stage } from './stack.js';

const TRY_AGAIN_MS = 1000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Asks a router for the current token of the grant that the ticket names. */
export type RenewToken = (ticket: string) => Promise<ConnectionToken>;

/** The end user's token for one run. It is replaced before it expires, for as long as the run lasts. */
export class UserToken {
  private listener?: (token: string) => void;
  private readonly ended = new AbortController();

  constructor(
    public current: ConnectionToken,
    private readonly addSecret: Run['addSecret'],
  ) {
    addSecret(current.token);
  }

  /** For the runner that has handed the token on. It replaces an earlier listener. */
  onRenewed(listener: (token: string) => void): void {
    this.listener = listener;
  }

  async keepFresh(renew: RenewToken): Promise<void> {
    const { signal } = this.ended;
    let { renewal } = this.current;
    while (renewal) {
      const wait = Math.min(Math.max(0, renewal.at - Date.now()), LONGEST_TIMER_MS);
      if (!(await sleep(wait, true, { signal }).catch(() => false))) return;
      try {
        this.replace(await renew(renewal.ticket));
        ({ renewal } = this.current);
      } catch (error) {
        // The account is gone. The run goes on, and learns that from the upstream.
        if (error instanceof SkillbusError && !error.body.retryable) return;
        renewal = renewal && { ...renewal, at: Date.now() + TRY_AGAIN_MS };
      }
    }
  }

  end(): void {
    this.ended.abort();
  }

  private replace(next: ConnectionToken): void {
    const isNew = next.token !== this.current.token;
    this.current = next;
    if (!isNew) return;
    this.addSecret(next.token);
    this.listener?.(next.token);
  }
}

export function addUserToken<Call extends Pick<Run, 'request' | 'addSecret'>>(
  renew: RenewToken,
): Stage<Call, RunOutcome> {
  return (call, next) => {
    const { connection } = call.request;
    if (!connection) return next(call);
    const userToken = new UserToken(connection, call.addSecret);
    void userToken.keepFresh(renew);
    return next(Object.assign(call, { userToken })).finally(() => userToken.end());
  };
}
