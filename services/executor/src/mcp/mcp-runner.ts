import type { McpImplementation } from '#contract';
import { isJsonObject, type JsonObject, parseJson } from '#json';
import { connect, isUnauthorized, type Server } from '#mcp-client';
import type { RunCheck, RunFailure, RunOutcome } from '#protocol';
import { type Environment } from '#service-kit';
import { failure, type Run } from '#worker';
import { tokenRejected } from '../http/outcome.js';
import { Pools } from '../http/pools.js';
import { withGrace } from '../http/with-grace.js';
import type { HostPolicy } from '../policy/host-policy.js';
import { misconfigured, RunFailed, unsafeInput } from '../run-failed.js';
import type { SecretValues, SkillRunner, SkillVersion } from '../skill-runner.js';
import { McpConfig } from './config.js';
import { guardedFetch } from './guarded-fetch.js';
import { McpJob } from './mcp-job.js';
import { changed, failureOf, toolOutcomeOf, timedOut, unreachable } from './outcome.js';
import type { ServerLauncher } from './server-launcher.js';
import { Session } from './session.js';
import { Sessions } from './sessions.js';
import type { McpTargets, Target } from './targets.js';

const MAX_HTTP_SESSIONS = 1024;
const CONNECTION_FAULTS: RunFailure['reason'][] = ['upstream_refused', 'upstream_lost'];

/** Runs `mcp:` skills. Each caller and end user has a session of their own, opened by their first call. */
export class McpRunner implements SkillRunner {
  private readonly config: McpConfig;
  private readonly pools: Pools;
  private readonly overHttp = new Sessions(MAX_HTTP_SESSIONS);
  private readonly overStdio: Sessions;

  constructor(
    private readonly targets: McpTargets,
    private readonly launcher: ServerLauncher,
    policy: HostPolicy,
    env: Environment,
  ) {
    this.config = new McpConfig(env);
    this.pools = new Pools(this.config, policy);
    this.overStdio = new Sessions(this.config.maxMcpProcesses);
  }

  async run(run: Run, { provenance }: SkillVersion): Promise<RunOutcome> {
    try {
      const { mcp } = run.request.skill;
      if (!mcp) throw misconfigured('The request carries no mcp definition.');
      const target = this.targets.of(mcp, run, provenance, run.userToken?.current.hosts);
      for (const credential of target.credentials) run.addSecret(credential);

      const input = inputOf(run);
      const session = this.sessionFor(target, run);
      const wasWorking = session.hasWorked;
      const outcome = await this.call(session, mcp, input, run);
      const wasNotSent = outcome.status === 'failed' && outcome.reason === 'upstream_refused';
      // Only a request shows that a server was restarted, and has forgotten our session.
      return wasWorking && wasNotSent
        ? await this.call(this.sessionFor(target, run), mcp, input, run)
        : outcome;
    } catch (error) {
      if (error instanceof RunFailed) return error.failure;
      throw error;
    }
  }

  /** Throws `RunFailed` unless the skill may use its server, and a program can start as it is listed. */
  check({ mcp, token_hosts }: RunCheck, { provenance }: SkillVersion, values: SecretValues): void {
    if (!mcp) return;
    const { endpoint } = this.targets.of(mcp, values, provenance, token_hosts);
    try {
      if ('program' in endpoint) this.launcher.plan(endpoint);
    } catch (error) {
      throw misconfigured((error as Error).message);
    }
  }

  async close(): Promise<void> {
    await Promise.all([this.overHttp.close(), this.overStdio.close()]);
    this.pools.close();
  }

  private call(
    session: Session,
    mcp: McpImplementation,
    input: JsonObject,
    run: Run,
  ): Promise<RunOutcome> {
    return session.use(async () => {
      let tools;
      try {
        tools = await run.deadline.race(session.tools());
      } catch (error) {
        if (!run.userToken || !isUnauthorized(error)) return unreachable(error);
        // The call comes again at once, with a new token.
        session.retire(0);
        return tokenRejected();
      }
      if (!tools || run.deadline.hasPassed || Date.now() >= run.request.deadline)
        return timedOut('no');
      const listed = tools.get(mcp.tool);
      if (!listed) return changed(mcp.tool, 'is gone');
      const hasChanged = mcp.pin !== undefined && mcp.pin !== listed.pin;
      // An earlier attempt's task that cannot be started again is only waited for.
      const { job } = run.request;
      const mayCallTool = job?.checkpoint_json === undefined || job.repeatable;
      if (hasChanged && mayCallTool) return changed(mcp.tool, 'has changed');

      return withGrace(run, async (graced) => {
        try {
          const connection = await session.connection;
          const result = await (job
            ? new McpJob(connection, run, graced).result(listed.tool, input)
            : connection.call(listed.tool, input, graced));
          return toolOutcomeOf(result, listed.tool, mcp);
        } catch (error) {
          if (error instanceof RunFailed && job) return error.failure;
          if (graced.aborted || run.deadline.reason === 'cancelled') return timedOut('maybe');
          if (run.userToken && isUnauthorized(error)) return tokenRejected();
          const failed = failureOf(error);
          if (!CONNECTION_FAULTS.includes(failed.reason)) return failed;
          return session.fail().isFirst ? failed : { ...failed, collateral: true };
        }
      });
    });
  }

  private sessionFor(target: Target, run: Run): Session {
    const { caller, user } = run.request;
    // A session belongs to one connected account, and outlives each of its tokens.
    const endpoint = JSON.stringify([target.endpoint, run.userToken?.current.grant]);
    const key = {
      server: target.name ?? endpoint,
      ...(!target.shared && { caller: caller.id, user }),
    };
    const [sessions, limit] =
      'url' in target.endpoint
        ? [this.overHttp, `${MAX_HTTP_SESSIONS} sessions with MCP servers`]
        : [this.overStdio, 'SKILLBUS_MAX_MCP_PROCESSES processes'];
    const session = sessions.obtain(key, endpoint, () => this.open(target, run));
    if (!session) throw new RunFailed(failure('overloaded', 'no', `All ${limit} are busy.`));
    if (run.userToken) {
      const send = (token: string): void =>
        void (session.headers = target.headersWith?.(token) ?? {});
      send(run.userToken.current.token);
      run.userToken.onRenewed(send);
    }
    return session;
  }

  private open({ endpoint }: Target, run: Run): Session {
    return new Session((session, hooks) =>
      connect(this.serverAt(endpoint, session), {
        ...hooks,
        maxMessageBytes: this.config.upstreamMaxResponseBytes,
        onStartupLog: (message) => run.log({ level: 'info', message }),
      }),
    );
  }

  private serverAt(endpoint: Target['endpoint'], session: Session): Server {
    if (!('url' in endpoint)) return { spawn: () => this.launcher.spawn(endpoint, session) };
    const { origin } = new URL(endpoint.url);
    return {
      ...endpoint,
      fetch: guardedFetch(
        origin,
        this.pools,
        this.config.upstreamConnectTimeoutMs,
        () => session.headers,
      ),
    };
  }
}

function inputOf({ request }: Run): JsonObject {
  const parsed = parseJson(request.input_json);
  if (parsed.ok && isJsonObject(parsed.value)) return parsed.value;
  if (parsed.ok || parsed.fault !== 'inexact')
    throw unsafeInput('The input must be an object.', '');
  // The SDK writes every number as a double, and a rounded id would name something else.
  const message = 'A number with so many digits cannot be sent to an MCP server.';
  throw unsafeInput(message, parsed.numbers[0]?.path);
}
