import type { LogLine } from '#protocol';
import { InFlightMap } from '#transport/in-flight';
import { failure, graceMsOf, type Party, type Run } from '#worker';
import type { FromHost, LoadMessage, ToHost } from '../ipc/messages.js';
import { isFault, type LimitedProcess, type StopCause } from '../sandbox/limits/process-watch.js';
import type { Launch } from '../sandbox/sandbox.js';
import { answerQuestion } from './answer-question.js';
import { Blame } from './blame.js';
import { type CallEnd, callLine, endOf } from './call-encoding.js';
import { type HostLimits, HostProcess, type ProcessExit } from './host-process.js';
import { StallDetector } from './stall-detector.js';

const LOAD_TIMEOUT_MS = 60_000;
/** A busy process serves this long despite uncaught errors, or each call might need a new one. */
const SHORTEST_LIFE_MS = 10_000;
const STUCK = 'The process was stopped because a call went on past its deadline.';
const IGNORED_SIGNAL =
  'The process was stopped because a job went on after its signal was aborted.';
const BLOCKED = 'The process was stopped because it did not respond, as in a loop.';

export interface ProcessEvents {
  /** It has no call in flight, and can take more. */
  onIdle(): void;
  /** A line that belongs to no call in flight. */
  onProcessLog(line: LogLine, requestId?: string): void;
  /** A call for this party is the likeliest reason why the process is lost. */
  onSuspect: (party: Party) => void;
}

interface SentCall {
  id: number;
  run: Run;
  sentAt: number;
  deadline: number;
  started: boolean;
  /** Nobody waits for its result any more. */
  abandoned: boolean;
  grace?: NodeJS.Timeout;
  onEnd: (end: CallEnd) => void;
}

/** The calls in flight in one handler's process, from its start until it is retired and stopped. */
export class HandlerProcess extends HostProcess implements LimitedProcess {
  /** Resolves to true when the handler is loaded, or to the exit of a process that never got so far. */
  readonly loaded: Promise<ProcessExit | true>;
  isLoaded = false;
  idleSince: number | undefined;
  readonly stallDetector = new StallDetector(
    () => this.unstartedCalls(),
    () => this.retireAsBlocked(),
  );
  private readonly blame: Blame;
  private readonly calls = new InFlightMap<number, SentCall>();
  private readonly loadTimer: NodeJS.Timeout;
  private readonly startedAt = Date.now();
  private onLoaded?: (loaded: ProcessExit | true) => void;
  private nextId = 0;
  /** The first error that the handler's code raised outside its calls' own promises. */
  private uncaughtError?: string;
  private retirement?: { cause: StopCause; diagnosis: string };

  constructor(
    launch: Launch,
    load: LoadMessage,
    limits: HostLimits,
    private readonly events: ProcessEvents,
  ) {
    super(launch, limits);
    this.blame = new Blame(events.onSuspect);
    this.loaded = new Promise((resolve) => (this.onLoaded = resolve));
    void this.ended.then((exit) => this.close(exit));
    this.loadTimer = setTimeout(() => {
      this.stop('stuck', `The handler did not load within ${LOAD_TIMEOUT_MS / 1000} s.`);
    }, LOAD_TIMEOUT_MS);
    this.send(JSON.stringify(load));
  }

  get takesCalls(): boolean {
    return this.alive && !this.retirement;
  }

  get idle(): boolean {
    return this.idleSince !== undefined;
  }

  /** A read is answered by its deadline. A write resolves when its work has really ended. */
  call(run: Run): Promise<CallEnd> {
    const id = this.nextId++;
    const times = { sentAt: Date.now(), deadline: run.request.deadline };
    this.idleSince = undefined;
    this.stallDetector.callSent();
    return new Promise((onEnd) => {
      this.calls.set(id, { id, run, ...times, started: false, abandoned: false, onEnd });
      run.deadline.onPass(() => void this.abort(id));
      this.send(callLine(id, run));
      run.userToken?.onRenewed((token) => {
        this.send(JSON.stringify({ type: 'token', id, token } satisfies ToHost));
      });
    });
  }

  retire(cause: StopCause, diagnosis: string): void {
    this.retirement ??= { cause, diagnosis };
    this.stallDetector.endCheck();
    this.stopOrIdle();
  }

  protected receive(message: FromHost): void {
    const id = 'id' in message ? message.id : undefined;
    const call = id === undefined ? undefined : this.calls.get(id);
    switch (message.type) {
      case 'loaded':
        clearTimeout(this.loadTimer);
        this.isLoaded = true;
        this.onLoaded?.(true);
        this.stopOrIdle();
        break;
      case 'started':
        this.stallDetector.progressed();
        if (!call) break;
        call.started = true;
        this.blame.started(call.run);
        break;
      case 'ended':
        this.stallDetector.progressed();
        if (call) this.end(call, endOf(message.outcome));
        break;
      case 'ask':
        void answerQuestion(message.question, call?.run).then((answer) => {
          const { number } = message;
          this.send(JSON.stringify({ type: 'answer', number, ...answer } satisfies ToHost));
        });
        break;
      case 'progress':
        call?.run.attempt?.progress(message);
        break;
      case 'responsive':
        this.stallDetector.endCheck();
        break;
      case 'log':
        if (call) call.run.log(message);
        else this.events.onProcessLog(message, message.request_id);
        break;
      case 'uncaught':
        this.uncaughtError ??= message.diagnosis;
        if (call) this.end(call, failure('crashed', 'maybe', message.diagnosis));
        else this.stopOrIdle();
        break;
      case 'fatal':
        this.stop('crashed', message.diagnosis);
    }
  }

  private end(call: SentCall, end: CallEnd): void {
    clearTimeout(call.grace);
    this.calls.delete(call.id);
    call.onEnd(end);
    this.stopOrIdle();
  }

  private async abort(id: number): Promise<void> {
    const call = this.calls.get(id);
    if (!call) return;
    const { request, deadline } = call.run;
    const { reason = 'timed_out' } = deadline;
    this.send(JSON.stringify({ type: 'abort', id, reason } satisfies ToHost));
    // A job has its process to itself, so it blocks nobody.
    if (!request.job) this.stallDetector.abortSent();
    if (!call.started) await this.revokeCall(call);
    if (!this.calls.get(id)) return;

    if (request.skill.effect === 'read' && reason === 'timed_out') {
      const answer = call.onEnd;
      call.run.slot.holdUntil(new Promise((resolve) => (call.onEnd = resolve)));
      call.abandoned = true;
      answer(this.blame.mark(call.run, failure('timed_out', 'maybe')));
    }
    const giveUp = (): void => {
      call.abandoned = true;
      this.blame.assign(call.run);
      this.retire('stuck', reason === 'timed_out' ? STUCK : IGNORED_SIGNAL);
    };
    call.grace = setTimeout(giveUp, graceMsOf(call.run));
    this.stopOrIdle();
  }

  private async revokeCall(call: SentCall): Promise<void> {
    const isMarked = await this.revoke(call.id);
    if (isMarked && !call.started) this.end(call, { status: 'revoked' });
  }

  private retireAsBlocked(): void {
    this.blameLatestCall();
    for (const call of this.unstartedCalls()) void this.revokeCall(call);
    this.retire('stuck', BLOCKED);
  }

  private unstartedCalls(): SentCall[] {
    return this.calls.values().filter((call) => !call.started);
  }

  /** Calls share the process, so the last that started is the best guess. */
  private blameLatestCall(): void {
    this.blame.assign(this.calls.values().findLast(({ started }) => started)?.run);
  }

  /** A retired process is killed as soon as nobody waits for a result from it. */
  private stopOrIdle(): void {
    if (!this.alive || !this.isLoaded) return;
    const isIdle = this.calls.size === 0;
    if (this.uncaughtError && (isIdle || Date.now() - this.startedAt > SHORTEST_LIFE_MS)) {
      this.retirement ??= { cause: 'crashed', diagnosis: this.uncaughtError };
    }
    if (this.retirement) {
      const { cause, diagnosis } = this.retirement;
      if (this.calls.values().every((call) => call.abandoned)) this.stop(cause, diagnosis);
    } else if (isIdle) {
      this.idleSince ??= Date.now();
      this.events.onIdle();
    }
  }

  private close(exit: ProcessExit): void {
    const { cause, diagnosis, wasFullyRead } = exit;
    clearTimeout(this.loadTimer);
    this.stallDetector.endCheck();
    this.onLoaded?.(exit);
    if (isFault(cause) && this.calls.size > 0) this.blameLatestCall();
    for (const call of this.calls.values()) {
      const ran = call.started || !wasFullyRead ? 'maybe' : 'no';
      const reason = call.abandoned ? 'timed_out' : 'crashed';
      this.end(call, this.blame.mark(call.run, failure(reason, ran, diagnosis)));
    }
  }
}
