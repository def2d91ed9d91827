import { type Call, extendCall, type JobCall, newCall } from '../call/call.js';
import { Payload } from '../payload.js';
import type { JobRecord } from '../runs/run-record.js';
import type { Run } from '../runs/run.js';
import type { Skill } from '../skills/skill.js';

/** Without its skill, a job can only be ended. */
export type RestoredCall = Omit<JobCall, 'skill'> & { skill?: Skill };

/** A job's own call. Its request id is the job's id. */
export function restoreCall(
  run: Run<JobRecord>,
  skill: Skill | undefined,
  runNested: Call['runNested'],
): RestoredCall {
  const { id, request, approval, attempts, created_at, expires_at, is_short } = run.record;
  const { key, user, person, headers, input } = request;
  const sent = new Payload(input);
  const body = Buffer.from(sent.json);
  const call = newCall({ requestId: id, name: request.skill, headers, body }, runNested);
  const given = skill?.redactInput(input).hidden ?? [];
  call.mask.add(given);
  run.shareMask(call.mask, given);
  return extendCall(call, {
    receivedAt: created_at,
    attempts,
    key,
    user,
    person,
    skill,
    sent,
    input,
    approval,
    run,
    jobId: is_short ? undefined : id,
    claim: request.claim?.id,
    forwardedKey: request.forwarded_key,
    replayOf: request.replay_of,
    deadline: expires_at,
    callerSetDeadline: false,
  });
}
