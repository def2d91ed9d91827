import { existsSync } from 'node:fs';
import { Command, Option } from '@commander-js/extra-typings';
import { FAULTS } from '#authoring/faults';
import { commaList, listOf, wholeNumber } from '../arguments.js';
import type { RoutingOptions } from '../routing/test-routing.js';
import type { TestOptions } from '../skill-tests/run-tests.js';

type Options = TestOptions & RoutingOptions & { routing?: boolean };

const FOR_CALLS = ['skill', 'user', 'repeat', 'inject', 'allowWrites', 'junit', 'verbose'];

const ROUTING_OPTIONS = {
  '--routing': 'instead check that examples find their skill and no not_for does',
  '--baseline <file>': 'with --routing: fail only on what is worse than in this file',
  '--save-baseline <file>': 'with --routing: save the outcome to compare with later',
};

export const testCommand = new Command('test')
  .description('test the skills in a folder, in a mesh of their own')
  .argument('[dir]', 'a folder of skills (default: ./skills, or else this one)')
  .option('--skill <names>', 'test only these; the whole folder is still served', commaList)
  .option('--user <id>', 'the end user to act for (default: SKILLBUS_TEST_USER, or test-user)')
  .option(
    '--repeat <times>',
    'run each read this often, past any cache, and fail it if its output differs',
    wholeNumber(1, 1000),
    1,
  )
  .option(
    '--inject [faults]',
    `show what callers get when upstreams or a pipeline's steps fail (default: ${FAULTS.join()})`,
    listOf(FAULTS),
  )
  .option('--offline', 'skip the cases that need a real upstream')
  .option(
    '--allow-writes',
    "let writes' own examples, probes and cases reach real upstreams, where they take effect",
  )
  .option('--junit <file>', 'also write the results as JUnit XML')
  .option('--verbose', 'list the cases that passed too')
  .action(test);
for (const [flags, help] of Object.entries(ROUTING_OPTIONS)) {
  testCommand.addOption(new Option(flags, help).conflicts(FOR_CALLS).implies({ routing: true }));
}

async function test(given: string | undefined, options: Options): Promise<void> {
  const dir = given ?? (existsSync('skills') ? 'skills' : '.');
  const run = options.routing
    ? (await import('../routing/test-routing.js')).testRouting
    : (await import('../skill-tests/run-tests.js')).runTests;
  await run(dir, options);
}
