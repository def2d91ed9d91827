import { randomUUID } from 'node:crypto';
import { setImmediate as nextTurn } from 'node:timers/promises';
import {
  type CallToolResult,
  type InputRequiredResult,
  ProtocolError,
  ProtocolErrorCode,
} from '@modelcontextprotocol/server';
import { runningJobIn } from '#client';
import { ANY_APPROVAL, OWN_APPROVAL } from '#protocol';
import { JOB_TOOLS } from '#tool-formats';
import { argumentsText } from '../arguments.js';
import type { ToolOutcome } from '../outcome.js';
import { callIdOf } from './cancellation.js';
import { canBeAsked, invalidState, questionFor, recordAnswer } from './confirmation.js';
import { askedToConnect, askToConnect, waitUntilConnected } from './connect-account.js';
import { EXACT_ARGUMENTS, NOT_UTF8 } from './exact-arguments.js';
import { findJob, outcomeOfJob, waitForJob } from './jobs.js';
import { withProgress } from './progress.js';
import type { Serving } from './serving.js';
import { takesTasks, taskResultOf } from './tasks.js';
import type { ToolRequest } from './tool-request.js';
import { META, toolResultOf } from './tool-result.js';

/** A job that ends this soon is answered as any call is, which spares the client its polls. */
const TASK_AFTER_MS = 1000;

/** What a `tools/call` means, on every transport. */
export async function callTool(
  serving: Serving,
  request: ToolRequest,
): Promise<CallToolResult | InputRequiredResult> {
  const { toolbox, session, onAnswer, user, userToken, conversation, traceparent } = serving;
  const { id, params, signal } = request;
  const problem = findProblem(params);
  if (problem) throw new ProtocolError(ProtocolErrorCode.InvalidParams, problem);
  // A model writes the arguments, and only the host writes `_meta`.
  const fromHost = (key: string): string | undefined => {
    const value = params._meta?.[key];
    return typeof value === 'string' ? value : undefined;
  };
  const json = fromHost(EXACT_ARGUMENTS) ?? argumentsText(params.arguments);
  const startedAt = Date.now();
  const callId = session ? callIdOf(session, id) : randomUUID();
  const asks = canBeAsked(request);
  const connection = askedToConnect(request);
  if (connection) await waitUntilConnected(serving, connection, request);
  const answered = connection ? undefined : await recordAnswer(serving, request);
  const calling = answered?.jobId
    ? resumeJob(serving, answered.jobId)
    : toolbox.call(params.name, json, {
        user,
        userToken,
        conversation,
        traceparent: fromHost('traceparent') ?? traceparent,
        idempotencyKey: fromHost(META.key),
        approvalId: answered?.approvalId ?? (asks ? OWN_APPROVAL : ANY_APPROVAL),
        callId,
        signal,
        // The signal also aborts when a connection drops. `Acknowledgements` hears a real cancellation.
        keepJob: true,
        waitMs: 0,
        acknowledge: false,
      });
  const mayBeTask = takesTasks(request) && !isJobTool(params.name);
  const waitMs = mayBeTask ? TASK_AFTER_MS : undefined;
  const outcome = await withProgress(request, async (onProgress) =>
    waitForJob(serving, await calling, { since: startedAt, waitMs, signal, onProgress }),
  );
  const { reply, text, skill } = outcome;
  const job = runningJobIn(reply);
  if (job && mayBeTask) return taskResultOf(job);

  const { ack_id } = reply.meta;
  if (ack_id) {
    // A hang-up that has arrived together with the reply is noticed first.
    await nextTurn();
    const tookMs = Date.now() - startedAt;
    if (!signal.aborted) onAnswer({ ackId: ack_id, callId, hasSession: Boolean(session), tookMs });
  }

  if (!reply.ok) {
    if (reply.error.code === 'SKILL_NOT_FOUND' && !skill && !toolbox.hasOwnTool(params.name)) {
      throw new ProtocolError(ProtocolErrorCode.InvalidParams, text, { [META.error]: reply.error });
    }
    const link = askToConnect(reply.error, request);
    if (link) return link;
    const question =
      asks && questionFor(reply.error, { skill, hasAnswered: answered !== undefined });
    if (question) return question;
  }
  return toolResultOf(outcome, params.name, request.project);
}

/** The user has answered a job's question, so the call is not made again. */
async function resumeJob(serving: Serving, id: string): Promise<ToolOutcome> {
  const job = await findJob(serving, id);
  if (!job) throw invalidState();
  return outcomeOfJob(serving, job);
}

function isJobTool(name: string): boolean {
  return name === JOB_TOOLS.check.name || name === JOB_TOOLS.cancel.name;
}

/** The SDK accepts these, and the call would then run with other text, or without its key. */
function findProblem({ _meta }: ToolRequest['params']): string | undefined {
  if (_meta?.[NOT_UTF8]) return 'The request is not valid UTF-8 text. Encode it as UTF-8.';
  if (typeof (_meta?.[META.key] ?? '') === 'string') return undefined;
  return `${META.key} must be a string. Send the key in quotes.`;
}
