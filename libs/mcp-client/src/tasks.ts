import {
  type CallToolRequestParams,
  type CallToolResult,
  type Client,
  ProtocolError,
  type RequestOptions,
  SdkError,
  SdkErrorCode,
  specTypeSchemas,
  type Tool,
} from '@modelcontextprotocol/client';
import type { TasksClientExtension } from '@modelcontextprotocol/client/ext/tasks';
import { z } from 'zod';

export type TaskState =
  | { status: 'working'; message?: string; pollIntervalMs?: number }
  | { status: 'completed'; result: CallToolResult }
  /** `error` is what a call that failed in the same way would have thrown. */
  | { status: 'failed'; error: ProtocolError }
  | { status: 'input_required' | 'cancelled' };

export type TaskStart = { taskId: string } | { result: CallToolResult };

export interface StartOptions extends RequestOptions {
  toolDefinition: Tool;
  /** How long the server is asked to keep the task. */
  ttlMs: number;
}

/** A server's tasks, whichever revision of MCP it speaks. */
export interface Tasks {
  /** Gives the result itself if the server makes no task of the call. */
  start(params: CallToolRequestParams, options: StartOptions): Promise<TaskStart>;
  get(taskId: string, options: RequestOptions): Promise<TaskState>;
  cancel(taskId: string, options: RequestOptions): Promise<void>;
}

/** Since revision 2026-07-28 tasks are an extension, and the server chooses whether to make one. */
export function extensionTasks(extension: TasksClientExtension): Tasks {
  return {
    async start(params, options) {
      const answer = await extension.callTool(params, options);
      return answer.kind === 'task' ? { taskId: answer.task.taskId } : answer;
    },
    async get(taskId, options) {
      const task = await extension.get(taskId, options);
      switch (task.status) {
        case 'completed':
          return { status: 'completed', result: toolResultOf(task.result) };
        case 'failed':
          return {
            status: 'failed',
            error: new ProtocolError(task.error.code, task.error.message),
          };
        default:
          return { ...task, status: task.status, message: task.statusMessage };
      }
    },
    cancel: (taskId, options) => extension.cancel(taskId, options),
  };
}

const anything = z.looseObject({});
const created = z.looseObject({ task: z.looseObject({ taskId: z.string() }).optional() });
const coreTask = z.looseObject({
  status: z.enum(['working', 'input_required', 'completed', 'failed', 'cancelled']),
  statusMessage: z.string().optional(),
  pollInterval: z.number().optional(),
});

/** In revision 2025-11-25 the client asks for a task, and fetches its result separately. */
export function coreTasks(client: Client): Tasks {
  return {
    async start(params, options) {
      const support = options.toolDefinition.execution?.taskSupport ?? 'forbidden';
      if (
        support === 'forbidden' ||
        !client.getServerCapabilities()?.tasks?.requests?.tools?.call
      ) {
        return { result: await client.callTool(params, options) };
      }
      const request = { method: 'tools/call', params: { ...params, task: { ttl: options.ttlMs } } };
      const answer = await client.request(request, created, options);
      return answer.task ?? { result: toolResultOf(answer) };
    },
    async get(taskId, options) {
      const params = { taskId };
      const task = await client.request({ method: 'tasks/get', params }, coreTask, options);
      const { status, statusMessage: message, pollInterval: pollIntervalMs } = task;
      if (status !== 'completed' && status !== 'failed') return { status, message, pollIntervalMs };
      try {
        const result = await client.request({ method: 'tasks/result', params }, anything, options);
        return { status: 'completed', result: toolResultOf(result) };
      } catch (error) {
        if (status === 'failed' && error instanceof ProtocolError) return { status, error };
        throw error;
      }
    },
    async cancel(taskId, options) {
      await client.request({ method: 'tasks/cancel', params: { taskId } }, anything, options);
    },
  };
}

function toolResultOf(result: unknown): CallToolResult {
  const parsed = specTypeSchemas.CallToolResult['~standard'].validate(result);
  if (parsed.issues)
    throw new SdkError(SdkErrorCode.InvalidResult, "The task's result is not that of a tool.");
  return parsed.value;
}
