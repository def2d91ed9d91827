import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Inject, Injectable } from '@nestjs/common';
import type { SourceFile } from '#contract';
import { ENVIRONMENT, type Environment, Lifecycle, Logger, sha256 } from '#runtime';
import { spawnTethered } from '#tether';
import { ExecutorConfig } from '../config.js';
import { DiskCache } from './disk-cache.js';
import { BuildError } from './program.js';

export const REQUIREMENTS = 'requirements.txt';

const TIMEOUT_MS = 10 * 60_000;
const KEPT_OUTPUT_LENGTH = 2000;
const DESCRIBE_ITSELF = `
import json, sys
if sys.version_info < (3, 9): sys.exit("it is older than 3.9")
print(json.dumps({"path": sys.executable, "version": sys.version}))`;

export interface Interpreter {
  path: string;
  version: string;
}

/** The Python that skills run on, and the packages that they ask for. */
@Injectable()
export class Python {
  private found?: Promise<Interpreter>;

  constructor(
    private readonly config: ExecutorConfig,
    private readonly cache: DiskCache,
    private readonly lifecycle: Lifecycle,
    private readonly logger: Logger,
    @Inject(ENVIRONMENT) private readonly env: Environment,
  ) {}

  /** The command may be a shim, as with pyenv, which cannot run in an empty environment. */
  interpreter(): Promise<Interpreter> {
    return (this.found ??= this.run(this.config.python, ['-c', DESCRIBE_ITSELF])
      .then((output) => JSON.parse(output) as Interpreter)
      .catch((error: unknown) => {
        this.found = undefined;
        throw new BuildError(
          `Cannot use "${this.config.python}": ${(error as Error).message}. ` +
            'Install Python 3.9 or later, or name it in SKILLBUS_PYTHON.',
          'run.py',
        );
      }));
  }

  /** The folder that holds what the requirements in `copy` ask for. */
  async install(copy: string, files: SourceFile[]): Promise<string> {
    const interpreter = await this.interpreter();
    const requirements = await readFile(join(copy, REQUIREMENTS), 'utf8');
    // A wheel or a further list that the requirements name is part of their content.
    const named = files.filter(({ path }) => path === REQUIREMENTS || requirements.includes(path));
    const key = sha256(JSON.stringify([interpreter, named.map((file) => file.sha256)]));

    return this.cache.obtain(`python-${key}`, async (target) => {
      this.logger.info(`Installing the packages in ${join(copy, REQUIREMENTS)}`);
      const install = ['-m', 'pip', 'install', '--target', target, '--requirement', REQUIREMENTS];
      const quietly = ['--quiet', '--no-input', '--disable-pip-version-check'];
      await this.run(interpreter.path, [...install, ...quietly], copy).catch((error: unknown) => {
        const cure = `Correct the list, or see that ${interpreter.path} has pip and can reach them`;
        const message = `The packages could not be installed. ${cure}.\n${(error as Error).message}`;
        throw new BuildError(message, REQUIREMENTS);
      });
    });
  }

  /** With the operator's environment, for its PATH and pip settings, but none of the mesh's. */
  private async run(command: string, args: string[], cwd?: string): Promise<string> {
    const variables = Object.entries({ ...process.env, ...this.env });
    const child = spawnTethered(command, args, {
      cwd,
      env: Object.fromEntries(variables.filter(([name]) => !name.startsWith('SKILLBUS_'))),
      stdio: ['ignore', 'pipe', 'pipe'],
      signal: this.lifecycle.stopping,
    });
    const output = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr'] as const) {
      child[name]?.setEncoding('utf8').on('data', (chunk: string) => {
        output[name] = (output[name] + chunk).slice(-KEPT_OUTPUT_LENGTH);
      });
    }

    const timer = setTimeout(() => child.kill('SIGKILL'), TIMEOUT_MS);
    await once(child, 'close').finally(() => clearTimeout(timer));
    if (child.exitCode === 0) return output.stdout;
    throw new Error(child.killed ? 'it took too long' : output.stderr.trim());
  }
}
