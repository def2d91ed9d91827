/** A skill version's code, fixed in the cache and ready to be started. */
export interface Program {
  kind: 'javascript' | 'python';
  interpreter: string;
  /** Our own script, which loads `entry` and speaks to the executor. */
  host: string;
  entry: string;
  /** The copy of the skill's folder, which is the working directory. */
  copy: string;
  /** The author's folder, which tracebacks should name. */
  folder: string;
  packages?: string;
}

/** A fault of a skill's code, or of what it needs, that its author or an operator can mend. */
export class BuildError extends Error {
  override readonly name = 'BuildError';

  constructor(
    message: string,
    readonly file: string,
    readonly line = 1,
  ) {
    super(message);
  }
}
