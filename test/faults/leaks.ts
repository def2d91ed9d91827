import { readFile } from 'node:fs/promises';
import { glob } from 'tinyglobby';
import type { TestMesh } from '../support/index.js';
import { repeat } from '../support/skill.js';
import type { Check } from './checks.js';
import { PLANTED, VISIBLE } from './skills.js';

const FILES_AT_ONCE = 32;

/** Looks for the planted values in all that the mesh has printed or stored. */
export class LeakSearch {
  private readonly searched = new Set<string>();
  private readonly leaks = new Map<string, string>();
  private readonly withVisibleText = new Set<string>();
  private reading?: Promise<void>;

  constructor(private readonly mesh: TestMesh) {}

  /**
   * Logs are cut, and the broker drops what has been indexed, so this is done at every fault. The
   * files are read in the background, so that the next fault need not wait.
   */
  searchLogsAndBrokers(): void {
    for (const [index, { name, logs }] of this.mesh.services.entries()) {
      this.search(`the log of ${name} ${index}`, logs);
    }
    this.reading ??= this.searchFiles('broker-*/**').then(() => (this.reading = undefined));
  }

  async finish(): Promise<Check> {
    this.searchLogsAndBrokers();
    await this.reading;
    await this.searchFiles('**');
    // Text that is not sensitive must be found, or the search could not have seen a leak either.
    const blind = ['the log of executor', 'broker-', 'audit.db']
      .filter((place) => ![...this.withVisibleText].some((each) => each.startsWith(place)))
      .map((place) => `the search cannot read ${place}`);
    return {
      claim: 'no sensitive value is in a log or on disk',
      examined: this.searched.size,
      violations: [...this.leaks.values(), ...blind],
    };
  }

  private async searchFiles(pattern: string): Promise<void> {
    const { folder } = this.mesh;
    const paths = await glob(pattern, { cwd: folder, dot: true });
    await repeat(paths.length, FILES_AT_ONCE, async (index) => {
      // The broker may have removed it meanwhile.
      const bytes = await readFile(`${folder}/${paths[index]!}`).catch(() => undefined);
      if (bytes) this.search(paths[index]!, bytes);
    });
  }

  private search(place: string, content: string | Buffer): void {
    this.searched.add(place);
    if (content.includes(VISIBLE)) this.withVisibleText.add(place);
    const at = content.indexOf(PLANTED);
    if (at < 0) return;
    const [from, to] = [Math.max(0, at - 200), at + 40];
    const around =
      typeof content === 'string' ? content.slice(from, to) : content.toString('utf8', from, to);
    this.leaks.set(place, `${place}: ${around}`);
  }
}
