import type { Job } from '#protocol';
import { JOB_TOOLS } from '#tool-formats';
import { howToGet } from './approval-text.js';

/** Whether only a person can move the job on, so that checking it again is of no use yet. */
export function waitsForPerson({ approval, waiting }: Job): boolean {
  return approval !== undefined || waiting?.for === 'settlement';
}

/** What a model is told of a job that has not ended. */
export function explainRunning(job: Job): string[] {
  const { id, skill, approval } = job;
  const { check, cancel } = JOB_TOOLS;
  const handle = JSON.stringify({ job_id: id });
  const next = waitsForPerson(job)
    ? `You cannot do that for them. Tell the user. Later, call ${check.name} with ${handle}.`
    : `To wait for the result, call ${check.name} with ${handle}.`;
  return [
    `JOB_RUNNING: ${skill} has started, but it has NOT finished and has no result yet. Do not ` +
      'say that it is done or that it has failed, and do not start it again.',
    jobStatusText(job),
    `${next} If the user no longer wants it, call ${cancel.name}.`,
    ...(approval ? [approval.redacted_summary ?? approval.summary] : []),
  ];
}

/** Where an unfinished job stands, in a sentence or two. */
export function jobStatusText({
  state,
  progress,
  waiting,
  approval,
  undoing,
  cancelling,
}: Job): string {
  if (approval) return howToGet(approval, 'its next step');
  if (waiting?.for === 'settlement') return `An operator must look into it: ${waiting.reason}`;
  if (undoing) return 'It will not succeed, and is undoing its steps.';
  if (cancelling) return 'It was asked to stop, and has not stopped yet.';
  if (waiting) return `It is waiting: ${waiting.reason}`;
  if (state === 'queued') return 'It is queued.';
  const percent = `Progress: ${Math.floor(progress.fraction * 100)}%.`;
  return progress.message ? `${percent} ${progress.message}` : percent;
}
