import { EventEmitter } from 'node:events';
import { isDeepStrictEqual } from 'node:util';
import type { EventAnswer, JobProgress, RunRequest, RunResult } from '#protocol';
import type { StopReason } from '../deadline.js';
import { EventQueue, type NewEvent } from './event-queue.js';

/** The state of an attempt that a router follows. It emits `change` when there is news for the router. */
export class Attempt extends EventEmitter<{ change: [] }> {
  readonly events = new EventQueue();
  progress?: JobProgress;
  hasStarted: boolean;
  /** Whether another executor may go on with the job after it has started here. */
  private isResumable: boolean;
  private takesEvents = true;
  private readonly stopping = new AbortController();

  /** Its reason is a `StopReason`. */
  readonly stopped: AbortSignal = this.stopping.signal;

  constructor(readonly request: RunRequest) {
    super();
    this.hasStarted = !request.job;
    // The checkpoint of an MCP skill is always `resumable`: it names the server's task.
    const { repeatable = false, checkpoint_json } = request.job ?? {};
    this.isResumable =
      repeatable || (request.skill.mcp !== undefined && checkpoint_json !== undefined);
  }

  get canBeHandedOn(): boolean {
    return !this.hasStarted || this.isResumable;
  }

  /** Resolves once a router has stored that the job may have run, or the job is stopped. */
  async start(): Promise<void> {
    await this.ask({ kind: 'start' });
    this.hasStarted = !this.stopped.aborted;
  }

  /** Resolves to the router's answer, or to undefined if none can come any more. */
  async ask(event: NewEvent): Promise<EventAnswer | undefined> {
    if (!this.takesEvents) return undefined;
    const answer = await this.announce(event);
    if (answer && event.kind === 'checkpoint' && event.resumable) this.isResumable = true;
    return answer;
  }

  reportProgress(progress: JobProgress): void {
    if (!this.takesEvents || isDeepStrictEqual(progress, this.progress)) return;
    this.progress = progress;
    this.emit('change');
  }

  /** Only the first reason counts. */
  stop(reason: StopReason): void {
    this.stopping.abort(reason);
    if (!this.hasStarted) this.refuseEvents();
  }

  refuseEvents(): void {
    if (!this.takesEvents) return;
    this.takesEvents = false;
    this.events.withdrawAll();
  }

  /** Resolves once a router has stored the result. */
  async end(result: RunResult): Promise<void> {
    this.refuseEvents();
    await this.announce({ kind: 'end', result });
  }

  private announce(event: NewEvent): Promise<EventAnswer | undefined> {
    const answer = this.events.add(event);
    this.emit('change');
    return answer;
  }
}
