#!/usr/bin/env node
import { reportFailure } from './failure.js';
import { program } from './program.js';

// A reader such as `head` may stop reading at any time.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
  process.exit();
});

try {
  await program.parseAsync();
} catch (error) {
  const code = reportFailure(error, { json: process.argv.includes('--json') });
  // A start that failed halfway leaves servers open, which would keep the process alive.
  process.stdout.write('', () => process.exit(code));
}
