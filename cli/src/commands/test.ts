import type { Command } from 'commander';
import type { RoutingOptions } from '../routing/test-routing.js';

export function addTest(program: Command): void {
  program
    .command('test')
    .description('test the skills in a folder')
    .argument('[dir]', 'a folder of skills', '.')
    .requiredOption(
      '--routing',
      'check, offline, that examples find their skill and no not_for does',
    )
    .option('--baseline <file>', 'with --routing: fail only on what is worse than in this file')
    .option('--save-baseline <file>', 'with --routing: save the outcome to compare with later')
    .action(async (dir: string, options: RoutingOptions) => {
      const { testRouting } = await import('../routing/test-routing.js');
      await testRouting(dir, options);
    });
}
