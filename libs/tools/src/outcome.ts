import { parseJson } from '#json';
import {
  type Attachment,
  type ErrorBody,
  type Failure,
  findAttachments,
  type Meta,
  type Reply,
  type SkillDescription,
} from '#protocol';
import { deprecationNotice, parametersOf } from '#tool-formats';
import { howToGet, whereToDecide } from './approval-text.js';
import { explainRunning } from './job-text.js';
import { type Media, splitMedia } from './media.js';

/**
 * - `invalid`: the arguments are wrong, and the model may correct them.
 * - `needs_user`: only the user can supply what is lacking.
 * - `needs_approval`: nothing ran. The same call runs once a person has granted `error.approval`.
 * - `running`: a job has started and has not ended. It is in `error.job`.
 */
export type ToolStatus = 'ok' | 'invalid' | 'needs_user' | 'needs_approval' | 'running' | 'failed';

export interface ToolOutcome {
  status: ToolStatus;
  /** For the model: the output or the error, with every notice that goes with it. */
  text: string;
  /** The output's images and audio. `text` has a note in the place of each. */
  media: Media[];
  /** The output's files, for the host to show or save. The images among them are in `media` too. */
  attachments: Attachment[];
  reply: Reply;
  /** The contract of the skill that was called, if there is one. */
  skill?: SkillDescription;
}

/** How often a model is asked to correct a call. */
export const MAX_REPAIRS = 2;

export const STOP_REPAIRING =
  'Do not try again. Tell the user what is wrong, and ask what they meant.';

export function outcomeOf(reply: Reply, json: string, skill?: SkillDescription): ToolOutcome {
  const { rest, media } = splitMedia(reply.ok ? reply.output : null);
  const parts = reply.ok
    ? [degradedNotice(reply.meta), JSON.stringify(rest)]
    : explain(reply.error);
  const { deprecated } = reply.meta;
  const notices = [repeatNotice(reply), deprecated && deprecationNotice(deprecated)];
  const text = [...parts, ...notices].filter(Boolean).join('\n');
  const attachments = reply.ok && text.includes('"attachment_id"') ? findAttachments(rest) : [];
  return {
    status: reply.ok ? 'ok' : statusOf(reply, json),
    text,
    media,
    attachments,
    reply,
    skill,
  };
}

function statusOf({ error }: Failure, json: string): ToolStatus {
  if (error.code === 'JOB_RUNNING') return 'running';
  if (error.approval) return 'needs_approval';
  if (error.connect_url) return 'needs_user';
  if (error.code === 'INVALID_INPUT')
    return missingValues(error).length > 0 ? 'needs_user' : 'invalid';
  return error.code === 'BAD_REQUEST' && !parseJson(json).ok ? 'invalid' : 'failed';
}

function missingValues({ details = [] }: ErrorBody): string[] {
  return details.filter(({ missing }) => missing).map(({ path }) => path);
}

function degradedNotice({ fallback, age_ms }: Meta): string | undefined {
  if (!fallback) return undefined;
  const { kind, skill = '', reason, message } = fallback;
  const natures = {
    cache: `is a saved result, ${Math.round((age_ms ?? 0) / 1000)} seconds old`,
    skill: `comes from another skill, ${skill}`,
    value: 'is a fixed stand-in, and not real data',
    step: `lacks a live result from its step ${skill}`,
  };
  return `DEGRADED: This answer ${natures[kind]}. Tell the user so. The cause was ${reason}: ${message}`;
}

function repeatNotice(reply: Reply): string | undefined {
  if (!reply.meta.deduplicated) return undefined;
  const notice =
    'REPEAT: That is the outcome of your earlier, identical call. It did not run again.';
  if (reply.meta.ack_id) return `${notice} If the user wants it done once more, make a new call.`;
  const approval = reply.ok ? undefined : reply.error.second_run;
  if (!approval) return notice;
  const who = approval.approver === 'user' ? 'the user' : 'an operator';
  return (
    `${notice} To run it anew, ${who} must grant the approval ${approval.id} ${whereToDecide(approval)}. ` +
    'Once that is done, make exactly the same call again.'
  );
}

/** The mesh's messages on approvals and unknown outcomes speak of headers, which a model cannot set. */
function explain(error: ErrorBody): (string | false | undefined)[] {
  const { code, message, approval, contract, fallback_skill, retry_after_ms, job } = error;
  if (job && code === 'JOB_RUNNING') return explainRunning(job);
  if (approval) {
    return [
      `${code}: This has not run. ${howToGet(approval, 'it')} You cannot do that for them. ` +
        'Tell the user, and once it is granted, make exactly the same call again.',
      approval.redacted_summary ?? approval.summary,
    ];
  }
  if (error.connect_url) {
    return [
      `${code}: ${message}`,
      'Give the user this link, exactly as it is. Only they can use it. Once they say that they ' +
        'have connected their account, make the same call again.',
      error.connect_url,
    ];
  }
  if (code === 'OUTCOME_UNKNOWN') {
    return [
      `${code}: ${message}`,
      'This tool keeps the key for you: exactly the same call asks again, and repeats nothing. Do ' +
        'not try with other arguments. Tell the user, and check with a skill that only reads if ' +
        'there is one.',
    ];
  }
  if (code === 'IN_PROGRESS') {
    return [`${code}: This write is still running. Make the same call again to learn its outcome.`];
  }
  const missing = missingValues(error);
  return [
    `${code}: ${message}`,
    missing.length > 0 && `Do not guess ${missing.join(' or ')}: ask the user.`,
    Boolean(error.not_undone?.length) && 'Tell the user which steps were not undone.',
    contract && `The parameters are now ${JSON.stringify(parametersOf(contract.input_schema))}`,
    fallback_skill && `You may try ${fallback_skill} instead.`,
    retry_after_ms !== undefined &&
      `Wait ${Math.ceil(retry_after_ms / 1000)} s before trying again.`,
  ];
}
