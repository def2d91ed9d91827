import {
  inputRequired,
  type InputRequiredResult,
  inputResponse,
  ProtocolError,
  ProtocolErrorCode,
} from '@modelcontextprotocol/server';
import type { Skillbus } from '#client';
import {
  type ApprovalRequest,
  type ErrorBody,
  SkillbusError,
  type SkillDescription,
} from '#protocol';
import type { ToolRequest } from './tool-request.js';

/** Each form has a box to tick, as some hosts accept an empty one without showing it to anybody. */
const FORMS = {
  confirm: { box: 'ok', title: 'Go ahead', isRequired: true },
  confirm_second_run: { box: 'again', title: 'Do it a second time', isRequired: false },
};

export function canBeAsked({ capabilities }: ToolRequest): boolean {
  const elicitation = capabilities?.elicitation;
  return (
    elicitation !== undefined && (elicitation.form !== undefined || elicitation.url === undefined)
  );
}

/** What to ask the user about a call that failed, if there is anything for them to decide. */
export function questionFor(
  { approval, second_run }: ErrorBody,
  { skill, hasAnswered }: { skill?: SkillDescription; hasAnswered: boolean },
): InputRequiredResult | undefined {
  if (approval?.approver === 'user') return askUser('confirm', approval);
  // Where the user confirms no first run, as with an unattended key, nobody may be there to ask.
  const isTheirs = second_run && skill?.approver === 'user' && !hasAnswered;
  return isTheirs ? askUser('confirm_second_run', second_run) : undefined;
}

function askUser(form: keyof typeof FORMS, { id, summary }: ApprovalRequest): InputRequiredResult {
  const { box, title, isRequired } = FORMS[form];
  const question = inputRequired.elicit({
    message: summary,
    requestedSchema: {
      type: 'object',
      properties: { [box]: { type: 'boolean', title } },
      required: isRequired ? [box] : [],
    },
  });
  return inputRequired({ inputRequests: { [form]: question }, requestState: id });
}

/**
 * Passes the user's answer on, if the request brings one, and gives the approval that it is about.
 * The state needs no signature: the mesh binds an approval to the caller and the exact call.
 */
export async function recordAnswer(
  client: Skillbus,
  { requestState: id, inputResponses }: ToolRequest,
): Promise<string | undefined> {
  if (id === undefined) return undefined;
  const found = await client.send('approvals.get', { id });
  if (!found.ok && found.error.retryable) throw new SkillbusError(found.error);
  if (!found.ok || found.output.approver !== 'user') {
    throw new ProtocolError(ProtocolErrorCode.InvalidParams, 'Invalid or expired requestState');
  }

  for (const [form, { box }] of Object.entries(FORMS)) {
    const answer = inputResponse(inputResponses, form);
    if (answer.kind !== 'elicit') continue;
    const agrees = answer.action === 'accept' && answer.content?.[box] === true;
    // If this comes too late, the call itself says so.
    const decided = await client.send(agrees ? 'approvals.grant' : 'approvals.deny', { id });
    if (!decided.ok && decided.error.code !== 'CONFLICT') throw new SkillbusError(decided.error);
  }
  return id;
}
