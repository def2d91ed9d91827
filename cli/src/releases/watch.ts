import { setTimeout as sleep } from 'node:timers/promises';
import type { Skillbus } from '#client';
import { type ReleaseStatus, SkillbusError } from '#protocol';
import { LiveDisplay } from '../terminal/live-display.js';
import { describeStatus } from './status.js';

const INTERVAL_MS = 500;

/** Shows a skill's status, kept current, until it has no rollout. Gives the last status. */
export async function watchRollout(
  client: Skillbus,
  name: string,
  footer: () => string[] = () => [],
): Promise<ReleaseStatus> {
  const display = new LiveDisplay();
  for (let wait = 0; ; wait = INTERVAL_MS) {
    await sleep(wait);
    const reply = await client.send('rollout.status', { name });
    if (!reply.ok) {
      if (!reply.error.retryable) throw new SkillbusError(reply.error);
      display.show([`${reply.error.message} Still watching.`], reply.error.code);
      continue;
    }
    const status = reply.output;
    if (status.lines.every((line) => !line.rollout)) {
      display.clear();
      return status;
    }
    const phases = status.lines.map(({ rollout }) => [rollout?.step, rollout?.assessment?.cause]);
    display.show([...describeStatus(status), ...footer()], JSON.stringify(phases));
  }
}

/** Whether the latest decision, in any line, made a version live. */
export function wasPromoted({ lines }: ReleaseStatus): boolean {
  const decisions = lines.flatMap((line) => line.decisions);
  const latest = decisions.toSorted((a, b) => a.at.localeCompare(b.at)).at(-1);
  return latest?.action !== 'rollback' && latest?.action !== 'abandon';
}
