import type { Skillbus } from '#client';
import type { ReleaseStatus } from '#protocol';
import { type JsonOption, print, printJson } from '../terminal/output.js';
import { withClient } from '../with-client.js';

/** Asks something of a release, and prints the status that results. */
export async function actOnRelease(
  { json }: JsonOption,
  act: (client: Skillbus) => Promise<ReleaseStatus>,
): Promise<void> {
  const status = await withClient(act);
  const { describeStatus } = await import('./status.js');
  if (json) printJson(status);
  else print(describeStatus(status).join('\n'));
}
