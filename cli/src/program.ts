import { Command } from 'commander';
import { addServe } from './commands/serve.js';

export function buildProgram(): Command {
  const program = new Command('skillbus');
  addServe(program);
  return program;
}
