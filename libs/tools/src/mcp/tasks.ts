import { randomUUID } from 'node:crypto';
import type { InputResponses, ServerExtensionContext } from '@modelcontextprotocol/server';
import {
  type DetailedTask,
  type Task,
  TASKS_EXTENSION_ID,
  TasksExtension,
  type TaskStore,
  type TaskToolResult,
} from '@modelcontextprotocol/server/ext/tasks';
import { hasEnded, IDEMPOTENCY_WINDOW_MS, type Job, unwrap } from '#protocol';
import { jobStatusText } from '../job-text.js';
import { canBeAsked, formFor, passOnAnswer } from './confirmation.js';
import { findJob, outcomeOfJob } from './jobs.js';
import type { Serving } from './serving.js';
import { declaredCapabilities, type ToolRequest } from './tool-request.js';
import { toolResultOf } from './tool-result.js';

/** A person or a timer takes longer than work does. */
const POLL_MS = { working: 1000, waiting: 5000 };
/** How long an answer has to move the job on, so that the next poll does not ask again. */
const ANSWER_MS = 5000;

export function takesTasks({ capabilities }: ToolRequest): boolean {
  return capabilities?.extensions?.[TASKS_EXTENSION_ID] !== undefined;
}

/** What a `tools/call` is answered with in place of its result. */
export function taskResultOf(job: Job): TaskToolResult {
  return { resultType: 'task', content: [], ...taskOf(job) };
}

/** MCP's tasks, which are the mesh's jobs. Nothing is kept here, so any gateway can answer. */
export class JobTasks extends TasksExtension {
  constructor(serving: Serving) {
    super(new JobStore(serving));
  }

  override setup(extension: ServerExtensionContext): void {
    super.setup(extension);
    // The store is not told what the client can do, and must not ask one that cannot answer.
    extension.use('tasks/get', async (request, context, next) => {
      const result = await next(request, context);
      const { inputRequests, ...task } = result;
      const canAnswer = canBeAsked({ capabilities: declaredCapabilities(context) });
      return inputRequests && !canAnswer ? { ...task, status: 'working' } : result;
    });
  }
}

class JobStore implements TaskStore {
  constructor(private readonly serving: Serving) {}

  create(): Promise<Task> {
    return Promise.reject(new Error('Only a call to a job makes a task.'));
  }

  async get(id: string): Promise<DetailedTask | undefined> {
    const job = await findJob(this.serving, id);
    if (!job) return undefined;
    if (hasEnded(job)) return this.ended(job);
    const { approval } = job;
    if (approval?.approver !== 'user') return taskOf(job);
    const inputRequests = { [approval.id]: formFor('confirm', approval) };
    return { ...taskOf(job), status: 'input_required', inputRequests };
  }

  async update(id: string, responses: InputResponses): Promise<boolean> {
    const { serving } = this;
    const job = await findJob(serving, id);
    if (!job) return false;
    const { approval, after } = job;
    if (approval?.approver !== 'user') return true;
    if (await passOnAnswer(serving, approval.id, 'confirm', responses, approval.id)) {
      await serving.client.send('jobs.get', { id, after, wait_ms: ANSWER_MS }, serving);
    }
    return true;
  }

  async cancel(id: string): Promise<boolean> {
    const { serving } = this;
    if (!(await findJob(serving, id))) return false;
    unwrap(await serving.client.send('jobs.cancel', { id, own: true }, serving));
    return true;
  }

  /** A job that failed is a completed task, since MCP keeps `failed` for errors of the protocol. */
  private async ended(job: Job): Promise<DetailedTask> {
    const { toolbox, onAnswer } = this.serving;
    const outcome = await outcomeOfJob(this.serving, job);
    const { statusMessage, ...task } = taskOf(job);
    const { ack_id: ackId } = outcome.reply.meta;
    if (ackId) onAnswer({ ackId, callId: randomUUID(), hasSession: false, tookMs: 0 });
    if (job.state === 'cancelled')
      return { ...task, status: 'cancelled', statusMessage: outcome.text };
    const tool = toolbox.mode === 'all' ? job.skill : undefined;
    return { ...task, status: 'completed', result: toolResultOf(outcome, tool, (same) => same) };
  }
}

function taskOf(job: Job): Task & { status: 'working' } {
  const { id, state, created_at, updated_at, expires_at, ended_at } = job;
  return {
    taskId: id,
    status: 'working',
    statusMessage: jobStatusText(job),
    createdAt: created_at,
    lastUpdatedAt: updated_at,
    ttlMs: Date.parse(ended_at ?? expires_at) + IDEMPOTENCY_WINDOW_MS - Date.parse(created_at),
    pollIntervalMs: state === 'waiting' ? POLL_MS.waiting : POLL_MS.working,
  };
}
