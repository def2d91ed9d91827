import type { Program } from './program.js';

export interface CommandLine {
  command: string;
  args: string[];
  cwd: string;
  env: Record<string, string>;
}

/** The one place that decides how a handler process is started, and so what it can reach. */
export function commandLineFor(program: Program, memoryMb: number): CommandLine {
  const flags = {
    // V8 sizes its heap by the machine, and would collect garbage too late for the limit.
    javascript: ['--enable-source-maps', `--max-old-space-size=${Math.floor(memoryMb * 0.75)}`],
    // Isolated from the user's own packages, with no __pycache__, and UTF-8 in any locale.
    python: ['-I', '-B', '-X', 'utf8'],
  }[program.kind];
  return {
    command: program.interpreter,
    args: [...flags, program.host],
    cwd: program.copy,
    env: {},
  };
}
