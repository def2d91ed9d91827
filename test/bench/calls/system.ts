import pidusage from 'pidusage';
import type { Target } from './caller.js';
import type { Load, Served } from './load.js';
import { Worker } from './worker.js';

export interface Usage {
  cpuMs: number;
  residentMb: number;
}

export interface Sample extends Served {
  perSecond: number;
  /** How long the work that the calls left behind went on after the last reply. */
  afterworkMs: number;
  /** By role. The CPU time is that of this sample, the work afterwards included. */
  usage: Record<string, Usage>;
}

export interface Servers {
  /** The ids of its processes, by their role. */
  processes(): Record<string, number[]>;
  /** Resolves when nothing is left to do, so that no system works in another's round. */
  settled?(): Promise<void>;
}

/** One caller, and the processes that serve it. */
export class System {
  private constructor(
    private readonly caller: Worker,
    private readonly servers: Servers,
  ) {}

  static async calling(target: Target, servers: Servers): Promise<System> {
    const caller = new Worker(new URL('caller.js', import.meta.url));
    await caller.ask(target);
    return new System(caller, servers);
  }

  async measure(load: Load): Promise<Sample> {
    const before = await this.usage();
    const served = await this.caller.ask<Served>(load);
    const answeredAt = performance.now();
    await this.servers.settled?.();
    const afterworkMs = performance.now() - answeredAt;

    const usage = await this.usage();
    for (const [role, used] of Object.entries(usage)) used.cpuMs -= before[role]?.cpuMs ?? 0;
    return { ...served, perSecond: served.calls / served.seconds, afterworkMs, usage };
  }

  async usage(): Promise<Record<string, Usage>> {
    const processes = Object.entries({ caller: [this.caller.pid], ...this.servers.processes() });
    const usage: Record<string, Usage> = {};
    for (const [role, pids] of processes) {
      const used = (usage[role] = { cpuMs: 0, residentMb: 0 });
      for (const pid of pids) {
        const { ctime, memory } = await pidusage(pid);
        used.cpuMs += ctime;
        used.residentMb += memory / 2 ** 20;
      }
    }
    return usage;
  }
}
