import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { Catalog } from '#mesh-state';
import { BackgroundLoops, Lifecycle } from '#service-kit';
import { Database } from '../database/database.js';
import { pruneCounts } from './prune.js';
import { rollUpCounts } from './roll-up-counts.js';
import { HOUR } from './slots.js';

/** Each roll-up rewrites eleven rows for every skill that was called. No query waits for this timer. */
const ROLL_UP_MS = 15_000;

/** Keeps the tables of counts current and bounded. */
@Injectable()
export class CountMaintenance implements OnApplicationBootstrap {
  constructor(
    private readonly database: Database,
    private readonly catalog: Catalog,
    private readonly loops: BackgroundLoops,
    private readonly lifecycle: Lifecycle,
  ) {}

  onApplicationBootstrap(): void {
    this.loops.every(ROLL_UP_MS, 'adding up counts', () => [rollUpCounts(this.database.writes)]);
    this.loops.every(HOUR, 'pruning old counts', () => [this.prune()]);
  }

  private async prune(): Promise<void> {
    // A stale copy might not show a rollout that needs its counts.
    await this.catalog.confirm();
    await pruneCounts(this.database.writes, {
      now: Date.now(),
      stepStartOf: (skill) => this.stepStartOf(skill),
      stopping: this.lifecycle.stopping,
    });
  }

  private stepStartOf(skill: string): number {
    const lines = Object.values(this.catalog.release(skill)?.lines ?? {});
    const rollouts = lines.flatMap((line) => line.rollout ?? []);
    return Math.min(...rollouts.map((rollout) => Date.parse(rollout.step_started_at)));
  }
}
