import type { JobProgress } from '#protocol';
import { MAX_TEXT_LENGTH } from '../ipc/messages.js';
import { send } from './channel.js';

const MAX_REPORTS = 10;
const WINDOW_MS = 500;

/** One job's `ctx.progress`. Of a flood, only the latest report is kept, and sent a little later. */
export function progressReporter(id: number): (fraction: number, message?: unknown) => void {
  let latest: JobProgress;
  let reports = 0;
  let windowEnds = 0;
  const sendLatest = (): void => send({ type: 'progress', id, ...latest });

  return (fraction, message) => {
    latest = {
      // As from 0 / 0. That is no reason to fail a job.
      fraction: Number.isFinite(fraction) ? fraction : 0,
      message: typeof message === 'string' ? message.slice(0, MAX_TEXT_LENGTH) : undefined,
    };
    if (Date.now() > windowEnds) {
      windowEnds = Date.now() + WINDOW_MS;
      reports = 0;
    }
    if (++reports <= MAX_REPORTS) sendLatest();
    else if (reports === MAX_REPORTS + 1) setTimeout(sendLatest, WINDOW_MS);
  };
}
