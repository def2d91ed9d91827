import { join } from 'node:path';
import { type FSWatcher, watch } from 'chokidar';
import type { Logger } from 'pino';
import { coalesce } from '#service-kit';
import { stepsFrom } from './paths.js';

/** An editor's save, or a checkout, is several events close together. */
const QUIET_MS = 100;
const NOT_PART_OF_A_SKILL = /^(\..*|node_modules|__pycache__)$/;

/** Runs a listener after files have changed: one run at a time, and never missing the last change. */
export class FolderWatch {
  private listener?: () => Promise<void>;
  private timer?: NodeJS.Timeout;
  private hasChanged = false;
  private readonly run = coalesce(() => this.runListener());

  private constructor(
    private readonly watcher: FSWatcher,
    private readonly logger: Logger,
  ) {}

  static async start(folder: string, logger: Logger): Promise<FolderWatch> {
    const envFile = join(folder, '.env');
    const ignored = (path: string): boolean =>
      path !== envFile && (stepsFrom(folder, path) ?? []).some((s) => NOT_PART_OF_A_SKILL.test(s));
    const watcher = watch(folder, { ignored, ignoreInitial: true, ignorePermissionErrors: true });
    const folderWatch = new FolderWatch(watcher, logger);

    watcher.on('all', (_event, path) => {
      if (path === envFile) logger.warn('.env has changed. Start "skillbus dev" again to use it.');
      else folderWatch.noteChange();
    });
    watcher.on('error', (error) => logger.warn(`Some edits may go unnoticed: ${String(error)}`));
    await new Promise<void>((resolve) => watcher.once('ready', resolve));
    return folderWatch;
  }

  /** Also runs it for what has changed since `start`. */
  onChange(listener: () => Promise<void>): void {
    this.listener = listener;
    if (this.hasChanged) this.noteChange();
  }

  async close(): Promise<void> {
    this.listener = undefined;
    await this.watcher.close();
  }

  private noteChange(): void {
    this.hasChanged = true;
    clearTimeout(this.timer);
    this.timer = setTimeout(() => void this.run(), QUIET_MS);
  }

  private async runListener(): Promise<void> {
    await this.listener?.().catch((error: unknown) => {
      this.logger.error(`Could not reload the skills: ${String(error)}`);
    });
  }
}
