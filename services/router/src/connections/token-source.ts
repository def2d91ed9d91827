import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import {
  type AccountEntry,
  AccountStore,
  meshAuthor,
  type StoredAccount,
  type StoredConnection,
} from '#mesh-state';
import { SkillbusError } from '#protocol';
import { Logger, pause } from '#service-kit';
import { RouterConfig } from '../router.config.js';
import { retryUpdate } from '../storage/retry-update.js';
import { hasExpired, isWorking, type WorkingAccount } from './account.js';
import { ConnectionEvents } from './connection-events.js';
import { OAuthClient, ProviderError } from './oauth-client.js';

/** Time to store the provider's answer, beyond the time that the provider has to give it. */
const LEASE_SLACK_MS = 2000;
const POLL_MS = 50;
const PAUSE_AFTER_FAILURE_MS = 1000;
/** The provider may have ended the old refresh token, so the new one is worth a long try. */
const KEEP_STORING_MS = 30_000;
/** A skill that keeps failing for its own reasons must not cause a refresh each time. */
const CHECK_INTERVAL_MS = 30_000;

/** A token that may have stopped working: an upstream `rejected` it, or a handler that had it `failed`. */
export interface Doubt {
  token: string;
  cause: 'rejected' | 'failed';
}

/**
 * Gives an account with a token that works, and refreshes that when it is due.
 *
 * Many providers end a grant whose refresh token is used twice. So a router first takes a lease,
 * by a compare-and-set on the account. The others wait for its result, or for the lease to run out.
 */
@Injectable()
export class TokenSource implements OnModuleDestroy {
  /** By account and revision, so that the calls of one router share one wait. */
  private readonly refreshes = new Map<string, Promise<AccountEntry>>();

  constructor(
    private readonly store: AccountStore,
    private readonly oauth: OAuthClient,
    private readonly events: ConnectionEvents,
    private readonly config: RouterConfig,
    private readonly logger: Logger,
  ) {}

  /** Throws `UNAVAILABLE` if no token works now, and the provider cannot be asked for another. */
  async current(connection: StoredConnection, id: string, doubt?: Doubt): Promise<AccountEntry> {
    let entry = await this.store.read(id);
    for (;;) {
      const { account } = entry;
      if (!isWorking(account, connection)) return entry;
      const isDoubted = doubt?.token === account.tokens.access_token;
      if (!needsRefresh(account, isDoubted ? doubt : undefined)) return entry;

      const isUsable = !isDoubted && !hasExpired(account.tokens);
      const lease = activeLeaseOf(account);
      if (lease && isUsable) return entry;
      if (lease?.failed) throw providerUnavailable(connection);
      const stale = entry;
      entry = await this.once(stale, () =>
        lease ? this.awaitChange(stale) : this.refresh(connection, stale, account, doubt),
      );
      // What a refresh gave is used as it is, even if it is short-lived or the same token again.
      if (!entry.account?.refresh) return entry;
    }
  }

  async onModuleDestroy(): Promise<void> {
    await Promise.allSettled(this.refreshes.values());
  }

  private once(
    { id, revision }: AccountEntry,
    work: () => Promise<AccountEntry>,
  ): Promise<AccountEntry> {
    const key = `${id} ${revision}`;
    const running = this.refreshes.get(key) ?? work().finally(() => this.refreshes.delete(key));
    this.refreshes.set(key, running);
    return running;
  }

  private async awaitChange({ id }: AccountEntry): Promise<AccountEntry> {
    await pause(POLL_MS);
    return this.store.read(id);
  }

  /** Gives the entry as it is afterwards, whoever wrote that. */
  private async refresh(
    connection: StoredConnection,
    entry: AccountEntry,
    account: WorkingAccount,
    doubt?: Doubt,
  ): Promise<AccountEntry> {
    const until = Date.now() + this.config.connectionTimeoutMs + LEASE_SLACK_MS;
    const leased = await this.store.write(entry, { ...account, refresh: { until } });
    if (!leased) return this.store.read(entry.id);

    const change = await this.askProvider(connection, account);
    if (doubt?.cause === 'failed') change.checked_at = Date.now();
    const stored = await retryUpdate(async () => {
      // Meanwhile the user may have disconnected, or connected anew, or another router taken over.
      const latest = await this.store.read(entry.id);
      const { grant, tokens } = latest.account ?? {};
      if (grant !== account.grant || tokens?.refresh_token !== account.tokens.refresh_token) {
        return latest;
      }
      const written = await this.store.write(latest, { ...account, refresh: undefined, ...change });
      if (!written) throw new Error('Another router wrote the account first.');
      return written;
    }, KEEP_STORING_MS);

    if (stored.account && !stored.account.tokens) {
      void this.events.record(meshAuthor('connections'), 'revoked', account, { account: entry.id });
    }
    return stored;
  }

  private async askProvider(
    connection: StoredConnection,
    { tokens: { refresh_token = '' } }: WorkingAccount,
  ): Promise<Partial<StoredAccount>> {
    const { name } = connection;
    try {
      const tokens = await this.oauth.refresh(connection, refresh_token);
      this.events.count(name, 'refreshed');
      return { tokens };
    } catch (error) {
      if (error instanceof ProviderError && error.hasGrantEnded) return { tokens: undefined };
      this.events.count(name, 'refresh_failed');
      this.logger.warn({ connection: name }, `A token could not be refreshed: ${String(error)}`);
      return { refresh: { until: Date.now() + PAUSE_AFTER_FAILURE_MS, failed: true } };
    }
  }
}

function needsRefresh({ tokens, checked_at = 0 }: WorkingAccount, doubt?: Doubt): boolean {
  const { refresh_token, refresh_at = Infinity } = tokens;
  if (refresh_token === undefined) return false;
  if (refresh_at <= Date.now() || doubt?.cause === 'rejected') return true;
  return doubt !== undefined && checked_at + CHECK_INTERVAL_MS <= Date.now();
}

function activeLeaseOf({ refresh }: StoredAccount): StoredAccount['refresh'] {
  return refresh && Date.now() < refresh.until ? refresh : undefined;
}

function providerUnavailable({ name }: StoredConnection): SkillbusError {
  return SkillbusError.of(
    'UNAVAILABLE',
    `The user's token for ${name} could not be refreshed, so nothing ran. Try again shortly. ` +
      "The router's log has the cause.",
    { retry_after_ms: PAUSE_AFTER_FAILURE_MS },
  );
}
