import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import type { RunFailure } from '#protocol';
import { failure, type Run } from '#worker';
import { ExecutorConfig } from '../config.js';
import type { Program } from '../programs/program.js';
import { idleOldestFirst, ResourceMonitor } from '../sandbox/limits/resource-monitor.js';
import { HandlerLauncher } from './handler-launcher.js';
import type { HandlerProcess } from './handler-process.js';
import { Quarantine, QUARANTINE_MS, SHARED_LANE } from './quarantine.js';

/** Retired processes may be looping, so a lane with this many gets no new one until one has ended. */
const MAX_RETIRED_IN_LANE = 3;

/** Jobs hold their processes for long, so they leave this share of the memory to other calls. */
const MEMORY_KEPT_FROM_JOBS = 0.25;

/** The processes for one group of callers. See quarantine.ts. */
interface Lane {
  isShared: boolean;
  /**
   * Each with the secrets and variables that it started with, which files can change. Also those
   * that take no more calls but still finish some.
   */
  processes: Map<HandlerProcess, string>;
}

interface ProgramState {
  quarantine: Quarantine;
  lanes: Map<number, Lane>;
  isUnloaded: boolean;
}

/**
 * Starts a program's process on first use, and stops it when it is idle or its room is needed.
 * Calls share a process. A job has one to itself, so that it can compute, crash or be killed alone.
 */
@Injectable()
export class ProcessPool implements OnModuleDestroy {
  private readonly programs = new WeakMap<Program, ProgramState>();
  private readonly all = new Set<HandlerProcess>();
  private closed = false;

  constructor(
    private readonly config: ExecutorConfig,
    private readonly launcher: HandlerLauncher,
    private readonly monitor: ResourceMonitor,
  ) {}

  /** The process for this call, or a promise after which to ask again. May throw a `PolicyError`. */
  obtain(program: Program, run: Run): HandlerProcess | RunFailure | Promise<unknown> {
    const lane = this.laneFor(program, run);
    const values = JSON.stringify([run.secrets, run.variables]);
    const isJob = run.request.job !== undefined;
    for (const [handler, startedWith] of lane.processes) {
      if (!handler.takesCalls) continue;
      if (startedWith !== values) handler.retire('unloaded', 'A secret or variable has changed.');
      else if (!isJob || handler.idle) return handler;
    }

    const retired = [...lane.processes.keys()].filter((handler) => handler.alive);
    if (!isJob && retired.length >= MAX_RETIRED_IN_LANE)
      return Promise.race(retired.map(({ ended }) => ended));
    const shortage = this.makeRoom(isJob ? MEMORY_KEPT_FROM_JOBS : 0);
    if (shortage) return failure('overloaded', 'no', shortage);
    const started = this.start(program, lane, run);
    lane.processes.set(started, values);
    return started;
  }

  /** Calls that are running or queued still finish. */
  unload(program: Program): void {
    const state = this.stateOf(program);
    state.isUnloaded = true;
    for (const { processes } of state.lanes.values()) {
      for (const handler of processes.keys()) if (handler.idle) handler.stop('unloaded');
    }
  }

  async onModuleDestroy(): Promise<void> {
    this.closed = true;
    for (const handler of this.all) handler.stop('unloaded');
    await Promise.all([...this.all].map((handler) => handler.ended));
  }

  private stateOf(program: Program): ProgramState {
    let state = this.programs.get(program);
    if (!state) {
      state = { quarantine: new Quarantine(), lanes: new Map(), isUnloaded: false };
      this.programs.set(program, state);
    }
    return state;
  }

  private laneFor(program: Program, { request }: Run): Lane {
    const { quarantine, lanes } = this.stateOf(program);
    const number = quarantine.laneOf(request);
    let lane = lanes.get(number);
    if (!lane)
      lanes.set(number, (lane = { isShared: number === SHARED_LANE, processes: new Map() }));
    return lane;
  }

  /** Says what is short, if there is no room for another process. */
  private makeRoom(keptShare: number): string | undefined {
    if (this.closed) return 'The executor is stopping.';
    const living = [...this.all].filter((handler) => handler.alive);
    if (living.length >= this.config.maxHandlerProcesses) {
      const [oldest] = idleOldestFirst(living);
      if (!oldest) return 'All SKILLBUS_MAX_HANDLER_PROCESSES processes are busy.';
      oldest.stop('evicted');
    }
    return this.monitor.makeRoom(keptShare)
      ? undefined
      : "Busy processes fill the executor's memory. Give it more, or add replicas.";
  }

  private start(program: Program, lane: Lane, run: Run): HandlerProcess {
    const state = this.stateOf(program);
    const idleMs = Math.min(this.config.handlerIdleMs, lane.isShared ? Infinity : QUARANTINE_MS);
    let idleTimer: NodeJS.Timeout | undefined;
    const onIdle = (): void => {
      const unloaded = state.isUnloaded;
      const stopIfIdle = (): void => {
        if (handler.idle) handler.stop(unloaded ? 'unloaded' : 'idle');
      };
      clearTimeout(idleTimer);
      idleTimer = setTimeout(stopIfIdle, unloaded ? 0 : idleMs);
    };
    const handler = this.launcher.launch(program, run, {
      onIdle,
      onSuspect: (party) => state.quarantine.add(party),
    });

    this.all.add(handler);
    this.monitor.watch(handler);
    void handler.ended.then(() => {
      clearTimeout(idleTimer);
      this.all.delete(handler);
      lane.processes.delete(handler);
    });
    return handler;
  }
}
