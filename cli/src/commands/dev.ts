import { Command } from '@commander-js/extra-typings';
import { indent } from '#authoring/text';
import { wholeNumber } from '../arguments.js';
import type * as Dev from '../dev/start-dev.js';
import { loadSync } from '../load-sync.js';
import { exitAfter, stopRequested } from '../shutdown.js';
import { note } from '../terminal/output.js';

const port = wholeNumber(0, 65_535);

export const devCommand = new Command('dev')
  .description('run the whole mesh on this machine, reloading skills as they change')
  .argument('[dir]', 'a folder of skills (default: ./skills, or else the example shop)')
  .option('--data <dir>', 'where keys, skills and the audit trail are kept', '.skillbus')
  .option('--port <number>', 'for HTTP; 0 picks a free one', port, 8080)
  .option('--nats-port <number>', 'for NATS; 0 picks a free one', port, 4222)
  .action(dev);

async function dev(dir: string | undefined, options: Dev.DevOptions): Promise<void> {
  const stop = stopRequested();
  const { startDev } = loadSync('./dev/start-dev.js') as typeof Dev;
  const mesh = await Promise.race([startDev(dir, options), stop]);
  if (mesh === 'stop') process.exit(0);

  const ending = await Promise.race([stop, mesh.broker.exited]);
  if (ending === 'stop') await exitAfter(mesh.stop, mesh.stopLimitMs);

  note(
    `nats-server ended (${ending}), so the mesh has stopped. Start it again: its data is kept.`,
    'red',
  );
  note(indent(mesh.broker.logs.slice(-3).join('\n')), 'dim');
  process.exit(1);
}
