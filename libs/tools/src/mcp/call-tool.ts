import { randomUUID } from 'node:crypto';
import { setImmediate as nextTurn } from 'node:timers/promises';
import {
  type CallToolResult,
  type InputRequiredResult,
  ProtocolError,
  ProtocolErrorCode,
} from '@modelcontextprotocol/server';
import type { InvokeOptions, Skillbus } from '#client';
import { ANY_APPROVAL, OWN_APPROVAL } from '#protocol';
import { argumentsText } from '../arguments.js';
import { splitMedia } from '../media.js';
import type { Toolbox } from '../toolbox.js';
import type { Answer } from './acknowledgements.js';
import { callIdOf } from './cancellation.js';
import { canBeAsked, questionFor, recordAnswer } from './confirmation.js';
import { EXACT_ARGUMENTS, NOT_UTF8 } from './exact-arguments.js';
import { withProgress } from './progress.js';
import type { ToolRequest } from './tool-request.js';
import { mcpToolOf } from './tool.js';

const META = { reply: 'skillbus/meta', error: 'skillbus/error', key: 'skillbus/idempotency-key' };

/** Whom a call is served for, and with what. */
export interface Serving extends Pick<InvokeOptions, 'user' | 'conversation' | 'traceparent'> {
  client: Skillbus;
  toolbox: Toolbox;
  /** Names the client's session, if it has one, and so lets it cancel a request by its id. */
  session?: string;
  /** Called as a write's answer is about to be sent, to acknowledge it once it has arrived. */
  onAnswer: (answer: Answer) => void;
}

/** What a `tools/call` means, on every transport. */
export async function callTool(
  { client, toolbox, session, onAnswer, user, conversation, traceparent }: Serving,
  request: ToolRequest,
): Promise<CallToolResult | InputRequiredResult> {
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
  const answered = await recordAnswer(client, request);
  const calling = toolbox.call(params.name, json, {
    user,
    conversation,
    traceparent: fromHost('traceparent') ?? traceparent,
    idempotencyKey: fromHost(META.key),
    approvalId: answered ?? (asks ? OWN_APPROVAL : ANY_APPROVAL),
    callId,
    signal,
    acknowledge: false,
  });
  const { reply, text, media, skill } = await withProgress(request, calling);

  const { ack_id, ...meta } = reply.meta;
  if (ack_id) {
    // A hang-up that has arrived together with the reply is noticed first.
    await nextTurn();
    const tookMs = Date.now() - startedAt;
    if (!signal.aborted) onAnswer({ ackId: ack_id, callId, hasSession: Boolean(session), tookMs });
  }

  const content = [{ type: 'text' as const, text }, ...media];
  const _meta = { [META.reply]: meta };
  if (!reply.ok) {
    if (reply.error.code === 'SKILL_NOT_FOUND' && !skill && !toolbox.hasOwnTool(params.name)) {
      throw new ProtocolError(ProtocolErrorCode.InvalidParams, text, { [META.error]: reply.error });
    }
    const question =
      asks && questionFor(reply.error, { skill, hasAnswered: answered !== undefined });
    if (question) return question;
    return { content, isError: true, _meta: { ..._meta, [META.error]: reply.error } };
  }
  // Some hosts show a model only the structured result, so there is none unless a schema demands it.
  const schema = skill?.name === params.name ? mcpToolOf(skill).outputSchema : undefined;
  const structuredContent = schema ? splitMedia(reply.output).rest : undefined;
  return request.project({ content, structuredContent, _meta }, schema);
}

/** The SDK accepts these, and the call would then run with other text, or without its key. */
function findProblem({ _meta }: ToolRequest['params']): string | undefined {
  if (_meta?.[NOT_UTF8]) return 'The request is not valid UTF-8 text. Encode it as UTF-8.';
  if (typeof (_meta?.[META.key] ?? '') === 'string') return undefined;
  return `${META.key} must be a string. Send the key in quotes.`;
}
