import { totalmem } from 'node:os';
import { Injectable } from '@nestjs/common';
import { MEBIBYTE } from '#protocol';
import { Metrics, pause } from '#service-kit';
import { ExecutorConfig } from '../../config.js';
import { ProcessMetrics } from './process-metrics.js';
import { type LimitedProcess, ProcessWatch, STARTING_MB } from './process-watch.js';

const SAMPLE_INTERVAL_MS = 100;
/** The rest is for the kernel, and for what processes allocate between two samples. */
const SHARE_OF_CONTAINER = 0.85;

/** Keeps each process within its limits, and all of them together within the container's memory. */
@Injectable()
export class ResourceMonitor {
  private readonly metrics: ProcessMetrics;
  private watches: ProcessWatch[] = [];
  private isSampling = false;
  private readonly containerMb = containerBytes() / MEBIBYTE;

  constructor(
    private readonly config: ExecutorConfig,
    metrics: Metrics,
  ) {
    this.metrics = new ProcessMetrics(metrics, config.domain);
    this.metrics.memoryBudget.set(this.budgetMb * MEBIBYTE);
  }

  /** Until the process ends. */
  watch(process: LimitedProcess): void {
    this.watches.push(new ProcessWatch(process, this.config));
    this.metrics.processes.inc();
    void process.ended.then(({ cause }) => this.metrics.processEnded(cause));
    if (!this.isSampling) void this.keepSampling();
  }

  /**
   * Whether there is memory for one more process, once idle ones have been stopped for it.
   * `keptShare` of the budget must stay free.
   */
  makeRoom(keptShare = 0): boolean {
    return (
      this.evictDownTo(this.budgetMb * (1 - keptShare) - STARTING_MB) || this.living.length === 0
    );
  }

  /** The kernel ends a whole container that passes its limit, with the executor in it. */
  private get budgetMb(): number {
    const left = this.containerMb * SHARE_OF_CONTAINER - process.memoryUsage.rss() / MEBIBYTE;
    return this.config.handlerTotalMemoryMb ?? Math.max(0, Math.floor(left));
  }

  private get living(): ProcessWatch[] {
    return (this.watches = this.watches.filter(({ process }) => process.alive));
  }

  private get usedMb(): number {
    return this.living.reduce((sum, watch) => sum + watch.memoryMb, 0);
  }

  private async keepSampling(): Promise<void> {
    this.isSampling = true;
    while (this.living.length > 0) {
      await pause(SAMPLE_INTERVAL_MS);
      await Promise.all(this.living.map((watch) => watch.sample()));
      this.enforceBudget();
    }
    this.isSampling = false;
  }

  private enforceBudget(): void {
    const { budgetMb } = this;
    while (!this.evictDownTo(budgetMb)) {
      const largest = this.living.reduce((a, b) => (a.memoryMb >= b.memoryMb ? a : b));
      largest.process.stop(
        'memory',
        `The process was the largest when all of them together passed ${budgetMb} MB. ` +
          'Give the executor more memory, or raise SKILLBUS_HANDLER_TOTAL_MEMORY_MB if it is set.',
      );
    }
    this.metrics.memoryBudget.set(budgetMb * MEBIBYTE);
    this.metrics.memory.set(this.usedMb * MEBIBYTE);
  }

  /** Stops idle processes, and tells whether that was enough. */
  private evictDownTo(megabytes: number): boolean {
    if (this.usedMb <= megabytes) return true;
    return idleOldestFirst(this.living.map(({ process }) => process)).some((process) => {
      process.stop('evicted');
      return this.usedMb <= megabytes;
    });
  }
}

/** Least recently used first. */
export function idleOldestFirst(processes: LimitedProcess[]): LimitedProcess[] {
  return processes
    .filter(({ idleSince }) => idleSince !== undefined)
    .sort((a, b) => Number(a.idleSince) - Number(b.idleSince));
}

/** Without a limit, Node gives 0 or a number beyond any machine's memory. */
function containerBytes(): number {
  return Math.min(process.constrainedMemory() || Infinity, totalmem());
}
