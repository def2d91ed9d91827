import { expect, onTestFinished, test } from 'vitest';
import { eventually } from '../../../../../test/support/eventually.js';
import { TestProcess } from '../../../../../test/support/process.js';
import { isUnchanged, usageOf } from './process-usage.js';

const GROWS_AT_SIGNAL = `
  process.on('SIGUSR2', () => console.log('grown to', (globalThis.kept = Buffer.alloc(1e6, 1)).length));
  setTimeout(() => {}, 600_000);
  console.log('waiting');
`;

test.runIf(process.platform === 'linux')(
  'a process is unchanged while it sleeps, and not once it has run',
  async () => {
    const child = new TestProcess(process.execPath, ['-e', GROWS_AT_SIGNAL]);
    onTestFinished(async () => {
      await child.stop('SIGKILL');
    });
    await child.until(() => child.stdout.includes('waiting'));
    const asleep = await eventually(async () => {
      const usage = await usageOf(child.pid);
      return isUnchanged(usage) && usage;
    });

    child.signal('SIGUSR2');
    await child.until(() => child.stdout.includes('grown'));
    expect(isUnchanged(asleep)).toBe(false);
  },
);
