#!/usr/bin/env node
import { buildProgram } from './program.js';
import { reportFailure } from './failure.js';

// A reader such as `head` may stop reading at any time.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
  process.exit();
});

try {
  await buildProgram().parseAsync();
} catch (error) {
  process.exitCode = reportFailure(error, { json: process.argv.includes('--json') });
}
