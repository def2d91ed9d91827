import type { JobHandle, JobWaitOptions } from '#client';
import { hasEnded, type Reply } from '#protocol';
import { askYesOrNo, canAsk } from '../terminal/ask.js';
import { LiveDisplay } from '../terminal/live-display.js';
import { percentOf, progressLine, stateOf } from './describe-job.js';

/** As a shell reports a command that Ctrl-C has ended. */
const INTERRUPTED = 130;

type FollowOptions = Omit<JobWaitOptions, 'signal' | 'onProgress'>;

/**
 * Shows a job's progress until it ends. Ctrl-C ends only the wait, but on a terminal the user is
 * asked whether to cancel the job too.
 */
export async function followJob(job: JobHandle, options: FollowOptions): Promise<Reply> {
  const { reply, isInterrupted } = await watch(job, options);
  if (!isInterrupted || reply.ok || !reply.error.job || hasEnded(reply.error.job)) return reply;
  process.exitCode = INTERRUPTED;
  if (!canAsk() || !(await askYesOrNo('\nCancel the job?'))) return reply;
  await job.cancel();
  return (await watch(job, options)).reply;
}

async function watch(
  job: JobHandle,
  { confirm, onWait, ...limits }: FollowOptions,
): Promise<{ reply: Reply; isInterrupted: boolean }> {
  const display = new LiveDisplay();
  const interrupted = new AbortController();
  // It stays, because npm passes on the Ctrl-C that the terminal has sent already.
  process.on('SIGINT', () => interrupted.abort());
  const reply = await job.wait({
    ...limits,
    signal: interrupted.signal,
    onProgress(now) {
      const phase = `${Math.floor(percentOf(now) / 10)} ${stateOf(now)} ${now.steps.length}`;
      display.show([progressLine(now, { withBar: process.stderr.isTTY })], phase);
    },
    confirm:
      confirm &&
      ((approval) => {
        display.clear();
        return confirm(approval);
      }),
    onWait(approval) {
      display.clear();
      onWait?.(approval);
    },
  });
  display.clear();
  return { reply, isInterrupted: interrupted.signal.aborted };
}

/** Over HTTP, the long poll of a wait that was interrupted would keep the process alive. */
export function exitIfInterrupted(): void {
  if (process.exitCode === INTERRUPTED) process.stdout.write('', () => process.exit());
}
