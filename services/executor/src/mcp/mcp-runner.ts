import { LRUCache } from 'lru-cache';
import type { McpImplementation } from '#contract';
import { isJsonObject, type Json } from '#json';
import { connect } from '#mcp-upstream';
import type { RunOutcome } from '#protocol';
import { type Environment, loadConfig, type Logger } from '#runtime';
import { Mask } from '../calls/mask.js';
import { HttpConfig } from '../http/config.js';
import type { Provenance } from '../http/destinations.js';
import { RunFailed, unsafeInput } from '../http/failure.js';
import { Pools } from '../http/pools.js';
import { unlessAborted, withGrace } from '../http/signals.js';
import type { HostPolicy } from '../policy/host-policy.js';
import { LATE_WRITE_GRACE_MS, type Run } from '../runner.js';
import { guardedFetch } from './guarded-fetch.js';
import { changed, failureOf, outcomeOf, timedOut, unreachable } from './outcome.js';
import { Session } from './session.js';
import type { McpTargets, Target } from './targets.js';

const MAX_SESSIONS = 256;

/** Runs `mcp:` skills. A server is started by its first call, and again by the first after its end. */
export class McpRunner {
  private readonly config: HttpConfig;
  private readonly pools: Pools;
  private readonly sessions = new LRUCache<string, { session: Session; endpoint: string }>({
    max: MAX_SESSIONS,
    dispose: ({ session }) => session.retire(),
  });

  constructor(
    private readonly targets: McpTargets,
    private readonly logger: Logger,
    policy: HostPolicy,
    env: Environment,
  ) {
    this.config = loadConfig(HttpConfig, env);
    this.pools = new Pools(this.config, policy);
  }

  async run(mcp: McpImplementation, run: Run, provenance: Provenance): Promise<RunOutcome> {
    try {
      const target = this.targets.of(mcp, run, provenance);
      for (const credential of target.credentials) run.conceal(credential);

      const session = this.sessionFor(target);
      const wasWorking = session.hasWorked;
      const outcome = await this.call(session, mcp, run);
      const wasNotSent = outcome.status === 'failed' && outcome.reason === 'upstream_refused';
      // Only a request shows that a server was restarted, and has forgotten our session.
      return wasWorking && wasNotSent
        ? await this.call(this.sessionFor(target), mcp, run)
        : outcome;
    } catch (error) {
      if (error instanceof RunFailed) return error.failure;
      throw error;
    }
  }

  async close(): Promise<void> {
    await Promise.all([...this.sessions.values()].map(({ session }) => session.close()));
    this.pools.close();
  }

  private call(session: Session, mcp: McpImplementation, run: Run): Promise<RunOutcome> {
    const { input_json, skill, deadline } = run.request;
    const input = JSON.parse(input_json) as Json;
    if (!isJsonObject(input)) throw unsafeInput('The input must be an object.', '');

    return session.use(async () => {
      let offers;
      try {
        offers = await unlessAborted(run.signal, session.offers());
      } catch (error) {
        return unreachable(error);
      }
      if (!offers || run.signal.aborted || Date.now() >= deadline) return timedOut('no');
      const offer = offers.get(mcp.tool);
      if (!offer) return changed(mcp.tool, 'is gone');
      if (mcp.pin !== undefined && mcp.pin !== offer.pin) return changed(mcp.tool, 'has changed');

      const until = async (signal: AbortSignal): Promise<RunOutcome> => {
        try {
          return outcomeOf(await session.call(offer.tool, input, signal), offer.tool, mcp);
        } catch (error) {
          if (signal.aborted) return timedOut('maybe');
          const failure = failureOf(error);
          if (['upstream_refused', 'upstream_lost'].includes(failure.reason)) session.retire();
          return failure;
        }
      };
      if (skill.effect === 'read') return until(run.signal);
      return withGrace(run.signal, LATE_WRITE_GRACE_MS, until);
    });
  }

  /** A changed secret or variable makes another endpoint, and so another session. */
  private sessionFor(target: Target): Session {
    const endpoint = JSON.stringify(target.endpoint);
    const key = target.name ?? endpoint;
    const known = this.sessions.get(key);
    if (known?.endpoint === endpoint && !known.session.isSpent) return known.session;
    const session = this.open(target);
    this.sessions.set(key, { session, endpoint });
    return session;
  }

  private open({ name, endpoint, credentials }: Target): Session {
    const mask = new Mask(credentials);
    const origin = 'url' in endpoint ? new URL(endpoint.url).origin : undefined;
    return new Session((hooks) =>
      connect(endpoint, {
        ...hooks,
        fetch: origin === undefined ? undefined : guardedFetch(origin, this.pools, this.config),
        maxMessageBytes: this.config.upstreamMaxResponseBytes,
        onStartupLog: (text) => this.logger.info({ mcp_server: name }, '%s', mask.text(text)),
      }),
    );
  }
}
