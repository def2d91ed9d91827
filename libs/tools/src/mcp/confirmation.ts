import {
  type InputRequest,
  inputRequired,
  type InputRequiredResult,
  inputResponse,
  ProtocolError,
  ProtocolErrorCode,
} from '@modelcontextprotocol/server';
import {
  type ApprovalRequest,
  type ErrorBody,
  SkillbusError,
  type SkillDescription,
} from '#protocol';
import type { Serving } from './serving.js';
import type { ToolRequest } from './tool-request.js';

/** Each form has a box to tick, as some hosts accept an empty one without showing it to anybody. */
const FORMS = {
  confirm: { box: 'ok', title: 'Go ahead', isRequired: true },
  confirm_second_run: { box: 'again', title: 'Do it a second time', isRequired: false },
};

type Form = keyof typeof FORMS;

export function canBeAsked({ capabilities }: Pick<ToolRequest, 'capabilities'>): boolean {
  const elicitation = capabilities?.elicitation;
  return (
    elicitation !== undefined && (elicitation.form !== undefined || elicitation.url === undefined)
  );
}

/** What to ask the user about a call that failed, if there is anything for them to decide. */
export function questionFor(
  { code, approval, second_run, job }: ErrorBody,
  { skill, hasAnswered }: { skill?: SkillDescription; hasAnswered: boolean },
): InputRequiredResult | undefined {
  if (approval?.approver === 'user') return askUser('confirm', approval);
  if (code === 'JOB_RUNNING' && job?.approval?.approver === 'user') {
    return askUser('confirm', job.approval, job.id);
  }
  // Where the user confirms no first run, as with an unattended key, nobody may be there to ask.
  const asksUser = skill?.approvals?.some(({ by }) => by === 'user');
  const isTheirs = second_run?.approver === 'user' && asksUser && !hasAnswered;
  return isTheirs ? askUser('confirm_second_run', second_run) : undefined;
}

function askUser(form: Form, approval: ApprovalRequest, jobId?: string): InputRequiredResult {
  const requestState = jobId === undefined ? approval.id : `${approval.id} ${jobId}`;
  return inputRequired({ inputRequests: { [form]: formFor(form, approval) }, requestState });
}

export function formFor(form: Form, { summary }: ApprovalRequest): InputRequest {
  const { box, title, isRequired } = FORMS[form];
  return inputRequired.elicit({
    message: summary,
    requestedSchema: {
      type: 'object',
      properties: { [box]: { type: 'boolean', title } },
      required: isRequired ? [box] : [],
    },
  });
}

/**
 * Passes the user's answer on, if the request brings one, and says what it is about.
 * The state needs no signature: the mesh binds an approval to the caller and the exact call.
 */
export async function recordAnswer(
  serving: Serving,
  { requestState, inputResponses }: ToolRequest,
): Promise<{ approvalId: string; jobId?: string } | undefined> {
  if (requestState === undefined) return undefined;
  const [id = '', jobId] = requestState.split(' ');
  const found = await serving.client.send('approvals.get', { id }, serving);
  if (!found.ok && found.error.retryable) throw new SkillbusError(found.error);
  if (!found.ok || found.output.approver !== 'user') throw invalidState();

  for (const form of Object.keys(FORMS) as Form[])
    await passOnAnswer(serving, id, form, inputResponses);
  return { approvalId: id, jobId };
}

/** Grants or denies the approval. False if there is no answer under the key. */
export async function passOnAnswer(
  serving: Serving,
  id: string,
  form: Form,
  responses: ToolRequest['inputResponses'],
  key: string = form,
): Promise<boolean> {
  const answer = inputResponse(responses, key);
  if (answer.kind !== 'elicit') return false;
  const agrees = answer.action === 'accept' && answer.content?.[FORMS[form].box] === true;
  // If this comes too late, the call itself says so.
  const decided = await serving.client.send(
    agrees ? 'approvals.grant' : 'approvals.deny',
    { id },
    serving,
  );
  if (!decided.ok && decided.error.code !== 'CONFLICT') throw new SkillbusError(decided.error);
  return true;
}

export function invalidState(): ProtocolError {
  return new ProtocolError(ProtocolErrorCode.InvalidParams, 'Invalid or expired requestState');
}
