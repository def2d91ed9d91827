import type { JsonObject } from '#json';
import {
  causesOf,
  type Connection,
  faultOf,
  isTemporary,
  type TaskState,
  type Tool,
  type ToolResult,
} from '#mcp-client';
import { pause } from '#service-kit';
import type { Run } from '#worker';
import { failed, RunFailed } from '../run-failed.js';
import { failureOf, timedOut } from './outcome.js';

const DEFAULT_POLL_INTERVAL_MS = 1000;
const SHORTEST_POLL_INTERVAL_MS = 100;
const LONGEST_POLL_INTERVAL_MS = 60_000;
const CANCEL_TIMEOUT_MS = 2000;
/** A task's result must still be there when a write is given its grace period. */
const TTL_MARGIN_MS = 5 * 60_000;

/**
 * One attempt at a job on an MCP server: a task if the server makes one, and otherwise a long call.
 * Once there is a task, every failure is a `RunFailed` that says that the tool may have run.
 */
export class McpJob {
  /** `graced` ends all waiting. Before that, the run's deadline asks the server to stop. */
  constructor(
    private readonly connection: Connection,
    private readonly run: Run,
    private readonly graced: AbortSignal,
  ) {}

  async result(tool: Tool, input: JsonObject): Promise<ToolResult> {
    const { job, deadline } = this.run.request;
    if (job?.checkpoint_json !== undefined) {
      const result = await this.follow(JSON.parse(job.checkpoint_json) as string);
      if (result) return result;
      if (!job.repeatable) throw taskIsGone();
    }

    const started = await this.connection.start(tool, input, {
      signal: this.callSignal(),
      ttlMs: deadline - Date.now() + TTL_MARGIN_MS,
      onprogress: ({ progress, total, message }) =>
        this.run.attempt?.progress({ fraction: total ? progress / total : 0, message }),
    });
    if ('result' in started) return started.result;

    const { taskId } = started;
    if (this.connection.isStateless) {
      // If it cannot be saved, the job still ends here, but no other executor can take it over.
      this.run.attempt?.checkpoint(JSON.stringify(taskId), true).catch(() => undefined);
    }
    const result = await this.follow(taskId);
    if (result) return result;
    throw taskIsGone();
  }

  /** A server is told to stop a call by aborting it, so a cancellation cannot wait for the grace. */
  private callSignal(): AbortSignal {
    const { deadline } = this.run;
    const cancelled = new AbortController();
    deadline.onPass(() => {
      if (deadline.reason === 'cancelled') cancelled.abort();
    });
    return AbortSignal.any([this.graced, cancelled.signal]);
  }

  /** Undefined if the server does not know the task. */
  private async follow(taskId: string): Promise<ToolResult | undefined> {
    const { deadline } = this.run;
    let isCancelSent = false;
    for (;;) {
      if (deadline.hasPassed && !isCancelSent) {
        isCancelSent = true;
        const goesOnElsewhere = deadline.reason === 'handed_on' && this.connection.isStateless;
        if (!goesOnElsewhere) await this.cancel(taskId);
      }
      if (this.graced.aborted && isCancelSent) throw new RunFailed(timedOut('maybe'));

      const state = await this.stateOf(taskId);
      switch (state?.status) {
        case undefined:
          return undefined;
        case 'completed':
          return state.result;
        case 'failed':
          throw new RunFailed(failureOf(state.error));
        case 'cancelled':
          throw new RunFailed(failed('upstream_rejected', 'maybe', 'The MCP task was cancelled.'));
        case 'input_required': {
          await this.cancel(taskId);
          const message = 'The MCP task asked for input, which a skill cannot give.';
          throw new RunFailed(failed('upstream_rejected', 'maybe', message));
        }
        case 'working':
          if (state.message) this.run.attempt?.progress({ fraction: 0, message: state.message });
          await pause(intervalOf(state), isCancelSent ? this.graced : deadline.signal);
      }
    }
  }

  /** The task goes on while its server cannot be reached, so that counts as working. */
  private async stateOf(taskId: string): Promise<TaskState | undefined> {
    try {
      return await this.connection.tasks.get(taskId, { signal: this.graced });
    } catch (error) {
      if (this.graced.aborted || isTemporary(error)) return { status: 'working' };
      if (faultOf(error).kind === 'rejected') return undefined;
      const failure = failureOf(error);
      if (failure.ran === 'yes' && failure.reason !== 'upstream_rejected')
        throw new RunFailed(failure);
      const message = 'The MCP server can no longer be asked about the task.';
      throw new RunFailed(failed('upstream_lost', 'maybe', message, causesOf(error)));
    }
  }

  /** A task that has just ended refuses, and the next poll then finds its result. */
  private async cancel(taskId: string): Promise<void> {
    const options = { timeout: CANCEL_TIMEOUT_MS };
    await this.connection.tasks.cancel(taskId, options).catch(() => undefined);
  }
}

function intervalOf({ pollIntervalMs = DEFAULT_POLL_INTERVAL_MS }): number {
  return Math.min(LONGEST_POLL_INTERVAL_MS, Math.max(SHORTEST_POLL_INTERVAL_MS, pollIntervalMs));
}

function taskIsGone(): RunFailed {
  const message = 'The MCP server no longer knows the task.';
  return new RunFailed(failed('upstream_bad_status', 'maybe', message));
}
