import type { Command } from 'commander';
import type { JsonOption } from '../terminal/output.js';

export function addDemo(program: Command): void {
  program
    .command('demo')
    .description('watch a bad release being caught, in a mesh of its own')
    .action(async (options: JsonOption) => {
      const { runDemo } = await import('../demo/run-demo.js');
      await runDemo(options);
    });
}
