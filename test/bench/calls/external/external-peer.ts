import type { Shared } from '../shared.js';
import type { System } from '../system.js';

/** A whole product to compare with. It is no dependency of ours, so the benchmark installs it. */
export interface ExternalPeer {
  /** Its name and pinned version, which also name its folder in the cache. */
  release: string;
  /** The commands that install it into an empty place. */
  installation(folder: string): [string, ...string[]][];
  start(folder: string, shared: Shared): Promise<System>;
}
