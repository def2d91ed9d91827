import type { StepNotUndone } from '#protocol';
import { asSentence } from '../call/messages.js';
import type { Failed } from '../call/outcome.js';
import type { StepRecord } from '../runs/run-record.js';
import { undoIdOf } from './step-inputs.js';

/** The message names this many steps of each kind. The lists beside it have all. */
const MAX_NAMED = 10;

/** Adds to a job's failure what became of each of its writes, last first. */
export function withUndoReport(failure: Failed, steps: StepRecord[]): Failed {
  const byId = new Map(steps.map((step) => [step.id, step]));
  const undone: string[] = [];
  const not_undone: StepNotUndone[] = [];
  for (const step of steps.toReversed()) {
    if (step.kind !== 'call' || (!step.wrote && step.state !== 'unknown')) continue;
    const undo = byId.get(undoIdOf(step.id));
    if (undo?.state === 'succeeded') undone.push(step.id);
    else not_undone.push({ step: step.id, reason: whyNotUndone(step, undo) });
  }

  const left = not_undone.map(({ step, reason }) => `${step} (${reason})`);
  const message = [
    asSentence(failure.error.message),
    undone.length > 0 && `These steps were undone: ${named(undone)}.`,
    left.length > 0 && `These were NOT undone, so a person must check them: ${named(left)}.`,
  ];
  return {
    ...failure,
    ran: left.length > 0 && failure.ran === 'no' ? 'yes' : failure.ran,
    error: { ...failure.error, message: message.filter(Boolean).join(' '), undone, not_undone },
  };
}

function whyNotUndone(step: StepRecord, undo: StepRecord | undefined): string {
  if (undo?.error) return `its undo failed with ${undo.error.code}: ${undo.error.message}`;
  if (step.wrote === 'partly') return 'it failed after it had begun, and may have taken effect';
  if (step.state === 'unknown') return 'it may have taken effect';
  return step.undo ? 'its undo could not be run' : 'it has no undo';
}

function named(items: string[]): string {
  const more = items.length - MAX_NAMED;
  return items.slice(0, MAX_NAMED).join(', ') + (more > 0 ? `, and ${more} more` : '');
}
