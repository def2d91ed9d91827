import type { ExecutorConfig } from '../../config.js';
import { isUnchanged, type Usage, usageOf } from './process-usage.js';
import { scratchMb } from './scratch-usage.js';

/** A process with no calls, which used no CPU when it was last seen, is sampled this seldom. */
const QUIET_INTERVAL_MS = 1000;
/** If it shows no sign of having run at all, its threads and files are looked at only this often. */
const UNCHANGED_INTERVAL_MS = 10_000;
/** How often all of a process's threads are searched for subprocesses. */
const SEARCH_INTERVAL_MS = 500;
/** The CPU that an idle process may use indefinitely, for timers and garbage collection. */
const IDLE_CORES = 0.1;
/** Past its scratch limit, a process may finish its calls until it has this many times as much. */
const SCRATCH_OVERRUN = 2;
/** Counting many files is slow, so the next count waits this many times as long as the last took. */
const SCRATCH_REST = 4;
/** The program itself, and the two processes of bubblewrap around it. */
const OWN_PROCESSES = 3;
/** What a process is expected to need until it has had the time to load. */
export const STARTING_MB = 32;
const STARTING_MS = 1000;

export type Limit = 'memory' | 'cpu' | 'scratch' | 'subprocesses';

const ROUTINE_CAUSES = ['idle', 'evicted', 'unloaded'] as const;

export type StopCause = 'crashed' | 'stuck' | Limit | (typeof ROUTINE_CAUSES)[number];

export function isFault(cause: StopCause): boolean {
  return !ROUTINE_CAUSES.some((routine) => routine === cause);
}

type ProcessLimits = Pick<
  ExecutorConfig,
  'handlerMemoryMb' | 'handlerIdleCpuMs' | 'handlerScratchMb' | 'handlerSubprocesses'
>;

/** A process that runs a skill's code. */
export interface LimitedProcess {
  readonly pid: number | undefined;
  readonly scratch: string;
  readonly ended: Promise<{ cause: StopCause }>;
  /** False from the moment that it is told to stop. */
  readonly alive: boolean;
  /** In epoch milliseconds. Unset while it loads or has a call in flight. */
  readonly idleSince: number | undefined;
  stop(cause: Limit | 'evicted', diagnosis?: string): void;
  /** It takes no new calls, and stops once those in flight have ended. */
  retire(cause: Limit, diagnosis: string): void;
}

/** Samples one process, and stops it when it passes a limit. */
export class ProcessWatch {
  private readonly startedAt = Date.now();
  private usage: Usage = { pids: [], residentMb: 0, privateMb: 0, cpuMs: 0 };
  private sampledAt = this.startedAt;
  private searchedAt = 0;
  private usedCpu = true;
  private idleCpuMs = 0;
  private nextScratchCount = 0;
  /** Set if the last sample included both a search for subprocesses and a count of files. */
  private completeAt?: number;

  constructor(
    readonly process: LimitedProcess,
    private readonly limits: ProcessLimits,
  ) {}

  /** What it adds to the container's memory. */
  get memoryMb(): number {
    const isStarting = this.sampledAt - this.startedAt < STARTING_MS;
    return Math.max(this.usage.privateMb, isStarting ? STARTING_MB : 0);
  }

  async sample(): Promise<void> {
    const { pid, idleSince = Infinity } = this.process;
    const wasIdle = idleSince <= this.sampledAt;
    const isQuiet = wasIdle && !this.usedCpu;
    if (pid === undefined || (isQuiet && Date.now() - this.sampledAt < QUIET_INTERVAL_MS)) return;

    const isRecent = Date.now() - (this.completeAt ?? 0) < UNCHANGED_INTERVAL_MS;
    if (isQuiet && isRecent && isUnchanged(this.usage)) {
      this.record(this.usage, wasIdle);
      return;
    }

    const isSearchDue = Date.now() - this.searchedAt >= SEARCH_INTERVAL_MS;
    if (isSearchDue) this.searchedAt = Date.now();
    this.record(await usageOf(pid, isSearchDue ? undefined : this.usage.pids), wasIdle);
    this.enforce();
    const isCountDue = this.sampledAt >= this.nextScratchCount;
    if (isCountDue) void this.enforceScratch();
    this.completeAt = isSearchDue && isCountDue ? this.sampledAt : undefined;
  }

  private record(usage: Usage, wasIdle: boolean): void {
    const elapsedMs = Date.now() - this.sampledAt;
    const cpuMs = Math.max(0, usage.cpuMs - this.usage.cpuMs);
    this.usage = usage;
    this.sampledAt = Date.now();
    this.usedCpu = cpuMs > 0;
    this.idleCpuMs = Math.max(0, this.idleCpuMs + (wasIdle ? cpuMs : 0) - elapsedMs * IDLE_CORES);
  }

  private enforce(): void {
    const { handlerMemoryMb, handlerSubprocesses, handlerIdleCpuMs } = this.limits;
    if (this.usage.residentMb > handlerMemoryMb) {
      this.process.stop('memory', outOfMemory(handlerMemoryMb));
    } else if (this.usage.pids.length > handlerSubprocesses + OWN_PROCESSES) {
      this.process.stop(
        'subprocesses',
        `The process had more than ${handlerSubprocesses} subprocesses. ` +
          'Start fewer at a time, or raise SKILLBUS_HANDLER_SUBPROCESSES.',
      );
    } else if (this.idleCpuMs > handlerIdleCpuMs) {
      this.process.retire(
        'cpu',
        `The process used over ${handlerIdleCpuMs} ms of CPU while it had no call. ` +
          'Finish all work before answering, or raise SKILLBUS_HANDLER_IDLE_CPU_MS.',
      );
    }
  }

  private async enforceScratch(): Promise<void> {
    const limitMb = this.limits.handlerScratchMb;
    const mostMb = limitMb * SCRATCH_OVERRUN;
    const began = Date.now();
    this.nextScratchCount = Infinity;
    const usedMb = await scratchMb(this.process.scratch, this.usage.pids, mostMb);
    this.nextScratchCount = Date.now() + (Date.now() - began) * SCRATCH_REST;
    if (usedMb <= limitMb) return;

    const diagnosis =
      `The process passed its scratch limit of ${limitMb} MB. ` +
      'Delete temporary files sooner, or raise SKILLBUS_HANDLER_SCRATCH_MB.';
    if (usedMb > mostMb) this.process.stop('scratch', diagnosis);
    else this.process.retire('scratch', diagnosis);
  }
}

export function outOfMemory(limitMb: number): string {
  return (
    `The process reached its memory limit of ${limitMb} MB. ` +
    'Use less, or raise SKILLBUS_HANDLER_MEMORY_MB.'
  );
}
