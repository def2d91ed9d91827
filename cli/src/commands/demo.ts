import { Command } from '@commander-js/extra-typings';
import type { JsonOption } from '../terminal/output.js';

export const demoCommand = new Command('demo')
  .description('watch a bad release being caught, in a mesh of its own')
  .action(async (options: JsonOption) => {
    const { runDemo } = await import('../demo/run-demo.js');
    await runDemo(options);
  });
