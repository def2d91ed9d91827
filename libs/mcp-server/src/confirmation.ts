import {
  CLIENT_CAPABILITIES_META_KEY,
  type ClientCapabilities,
  inputRequired,
  type InputRequiredResult,
  inputResponse,
  type McpServer,
  ProtocolError,
  ProtocolErrorCode,
  type ServerContext,
} from '@modelcontextprotocol/server';
import type { InvokeOptions, Skillbus } from '#client';
import { type ApprovalRequest, SkillbusError } from '#protocol';

const QUESTION = 'confirm';

/** A 2025 client over HTTP cannot: it said what it can do once, to whichever gateway it met first. */
export function canBeAsked({ server }: McpServer, { mcpReq }: ServerContext): boolean {
  const envelope: Partial<Record<string, unknown>> = mcpReq.envelope ?? {};
  const declared = envelope[CLIENT_CAPABILITIES_META_KEY] as ClientCapabilities | undefined;
  // eslint-disable-next-line @typescript-eslint/no-deprecated -- A 2025 request has no envelope.
  const { elicitation } = declared ?? server.getClientCapabilities() ?? {};
  return (
    elicitation !== undefined && (elicitation.form !== undefined || elicitation.url === undefined)
  );
}

/** The form has a box to tick, as some hosts accept an empty one without showing it to anybody. */
export function askUser({ id, summary }: ApprovalRequest): InputRequiredResult {
  const question = inputRequired.elicit({
    message: summary,
    requestedSchema: {
      type: 'object',
      properties: { ok: { type: 'boolean', title: 'Go ahead' } },
      required: ['ok'],
    },
  });
  return inputRequired({ inputRequests: { [QUESTION]: question }, requestState: id });
}

/**
 * Passes the user's answer on, if the request brings one, and gives the options for the call that
 * follows. The state needs no signature: the mesh binds an approval to the caller and the exact call.
 */
export async function recordAnswer(
  client: Skillbus,
  { mcpReq }: ServerContext,
): Promise<InvokeOptions> {
  const id = mcpReq.requestState<string>();
  if (id === undefined) return {};
  const found = await client.send('approvals.get', { id });
  if (!found.ok && found.error.retryable) throw new SkillbusError(found.error);
  if (!found.ok || found.output.approver !== 'user') {
    throw new ProtocolError(ProtocolErrorCode.InvalidParams, 'Invalid or expired requestState');
  }

  const answer = inputResponse(mcpReq.inputResponses, QUESTION);
  if (answer.kind === 'elicit') {
    const agrees = answer.action === 'accept' && answer.content?.ok === true;
    // If this comes too late, the call itself says so.
    const decided = await client.send(agrees ? 'approvals.grant' : 'approvals.deny', { id });
    if (!decided.ok && decided.error.code !== 'CONFLICT') throw new SkillbusError(decided.error);
  }
  // With the approval as its key, an answer that is sent twice gets the one outcome.
  return { approvalId: id, idempotencyKey: id };
}
