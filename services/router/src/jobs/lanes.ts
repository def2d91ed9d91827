import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { Lifecycle, Logger, Storage } from '#service-kit';
import { JobQueue } from '../runs/job-queue.js';
import { JobDriver } from './job-driver.js';
import { Lane } from './lane.js';

const LOOK_EVERY_MS = 1000;
const CLOSE_WHEN_IDLE_MS = 60_000;

/** Keeps this router in every lane that has work. */
@Injectable()
export class Lanes implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly open = new Map<string, Lane>();

  constructor(
    private readonly queue: JobQueue,
    private readonly driver: JobDriver,
    private readonly storage: Storage,
    private readonly lifecycle: Lifecycle,
    private readonly logger: Logger,
  ) {}

  onApplicationBootstrap(): void {
    this.queue.events.on('queued', (lane) => this.join(lane));
    this.lifecycle.stopping.addEventListener('abort', () => {
      for (const lane of this.open.values()) lane.close();
    });
    void this.lifecycle.repeat(
      LOOK_EVERY_MS,
      () => this.update(),
      (error) => this.logger.warn(`The queue of jobs cannot be read: ${String(error)}`),
    );
  }

  async onModuleDestroy(): Promise<void> {
    await Promise.all(Array.from(this.open.values(), ({ closed }) => closed));
  }

  private async update(): Promise<void> {
    const { lanes } = await this.queue.count();
    for (const name of lanes.keys()) this.join(name);
    for (const [name, lane] of this.open) {
      if (Date.now() - lane.lastUsedAt < CLOSE_WHEN_IDLE_MS) continue;
      lane.close();
      this.open.delete(name);
    }
  }

  private join(name: string): void {
    const lane = this.open.get(name);
    if (lane) lane.lastUsedAt = Date.now();
    if (lane || this.lifecycle.stopping.aborted) return;
    const report = (err: unknown): void => this.logger.debug({ err }, 'A lane of jobs failed');
    this.open.set(
      name,
      new Lane(name, this.storage, (message) => this.driver.drive(message), report),
    );
  }
}
