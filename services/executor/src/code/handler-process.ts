import type { Duplex } from 'node:stream';
import type { LogLine, RunOutcome, RunRequest } from '#protocol';
import { TransientMap } from '#transient';
import type { SlottedRun } from '../calls/slotted-run.js';
import { failure } from '../failure.js';
import { LATE_WRITE_GRACE_MS } from '../runner.js';
import type { Launch } from '../sandbox/sandbox.js';
import { Child, type ChildLimits, type Ending, type StopCause } from './child.js';
import type { CallMessage, FromHost, HostOutcome, LoadMessage, ToHost } from './messages.js';

const LOAD_TIMEOUT_MS = 60_000;
/** A process that takes longer to acknowledge an abort is stuck in a loop. */
const RESPONSE_TIMEOUT_MS = 250;
/** How long a read may go on after its signal was aborted. */
const LATE_READ_GRACE_MS = 1000;
const STUCK = 'The process was stopped because a call went on past its deadline.';

export interface ProcessEvents {
  /** It has no call in flight, and can take more. */
  onIdle(): void;
  /** A line that belongs to no call in flight. */
  onStrayLog(line: LogLine, requestId?: string): void;
}

/** `unstarted`: the process ended before it took up the call, so another may run it. */
export type CallEnd = RunOutcome | { status: 'unstarted'; diagnosis: string };

interface Call {
  run: SlottedRun;
  started: boolean;
  /** Nobody waits for its result any more. */
  abandoned: boolean;
  grace?: NodeJS.Timeout;
  end(end: CallEnd): void;
}

/** The calls in flight in one process, and the judgement of when that process is beyond use. */
export class HandlerProcess {
  /** Resolves when the handler is loaded, or to the ending of a process that never got so far. */
  readonly loaded: Promise<Ending | undefined>;
  readonly ended: Promise<Ending>;
  isLoaded = false;
  /** Set while it is in doubt whether the process is stuck. Resolves when that is known. */
  doubt?: Promise<void>;
  private readonly child: Child;
  private readonly calls = new TransientMap<number, Call>();
  private readonly loadTimer: NodeJS.Timeout;
  private onLoaded?: (ending?: Ending) => void;
  private endDoubt?: () => void;
  private nextId = 0;
  private retired = false;

  constructor(
    launch: Launch,
    load: LoadMessage,
    limits: ChildLimits,
    private readonly events: ProcessEvents,
  ) {
    this.loaded = new Promise((resolve) => (this.onLoaded = resolve));
    this.child = new Child(launch, limits, (message) => this.receive(message));
    this.ended = this.child.ended.then((ending) => this.close(ending));
    this.loadTimer = setTimeout(() => {
      this.stop('stuck', `The handler did not load within ${LOAD_TIMEOUT_MS / 1000} s.`);
    }, LOAD_TIMEOUT_MS);
    this.child.send(JSON.stringify(load));
  }

  get takesCalls(): boolean {
    return this.child.alive && !this.retired;
  }

  get egress(): Duplex | undefined {
    return this.child.egress;
  }

  get idle(): boolean {
    return this.isLoaded && this.calls.size === 0;
  }

  /** Resolves when the work has really ended, which may be long after the deadline. */
  call(run: SlottedRun): Promise<CallEnd> {
    const id = this.nextId++;
    return new Promise((resolve) => {
      const end = (result: CallEnd): void => {
        clearTimeout(call.grace);
        this.calls.delete(id);
        resolve(result);
      };
      const call: Call = { run, end, started: false, abandoned: false };
      this.calls.set(id, call);
      run.deadline.onPass(() => this.abort(id));
      this.child.send(callLine(id, run.request));
    });
  }

  stop(cause: StopCause, diagnosis?: string): void {
    this.child.stop(cause, diagnosis);
  }

  private receive(message: FromHost): void {
    const call = 'id' in message && message.id !== undefined && this.calls.get(message.id);
    switch (message.type) {
      case 'loaded':
        clearTimeout(this.loadTimer);
        this.isLoaded = true;
        this.onLoaded?.();
        this.review();
        break;
      case 'started':
        if (call) call.started = true;
        break;
      case 'ended':
        if (call) call.end(outcomeOf(message.outcome));
        this.review();
        break;
      case 'responsive':
        this.endDoubt?.();
        break;
      case 'log':
        if (call) call.run.log(message);
        else this.events.onStrayLog(message, message.request_id);
        break;
      case 'fatal':
        this.stop('crashed', message.diagnosis);
    }
  }

  private abort(id: number): void {
    const call = this.calls.get(id);
    if (!call) return;
    const isRead = call.run.request.skill.effect === 'read';
    this.child.send(JSON.stringify({ type: 'abort', id } satisfies ToHost));
    this.doubt ??= this.expectResponse();
    call.abandoned = isRead;
    const giveUp = (): void => {
      call.abandoned = true;
      this.retire();
    };
    call.grace = setTimeout(giveUp, isRead ? LATE_READ_GRACE_MS : LATE_WRITE_GRACE_MS);
    this.review();
  }

  private expectResponse(): Promise<void> {
    return new Promise((resolve) => {
      const timer = setTimeout(() => this.retire(), RESPONSE_TIMEOUT_MS);
      this.endDoubt = () => {
        clearTimeout(timer);
        this.doubt = undefined;
        resolve();
      };
    });
  }

  private retire(): void {
    this.retired = true;
    this.endDoubt?.();
    this.review();
  }

  /** A retired process is killed as soon as that costs no result which somebody waits for. */
  private review(): void {
    if (!this.retired) {
      if (this.idle) this.events.onIdle();
    } else if (this.calls.values().every((call) => call.abandoned || !call.started)) {
      this.stop('stuck', STUCK);
    }
  }

  private close(ending: Ending): Ending {
    const { diagnosis, heardAll } = ending;
    clearTimeout(this.loadTimer);
    this.endDoubt?.();
    this.onLoaded?.(ending);
    for (const call of this.calls.values()) {
      if (!call.started && heardAll) call.end({ status: 'unstarted', diagnosis });
      else call.end(failure(call.abandoned ? 'timed_out' : 'crashed', 'maybe', diagnosis));
    }
    return ending;
  }
}

/** The input is JSON already, so it is spliced in. */
function callLine(id: number, request: RunRequest): string {
  const { request_id, idempotency_key, caller, user, traceparent, deadline } = request;
  const call: Omit<CallMessage, 'input'> = {
    type: 'call',
    id,
    request_id,
    idempotency_key,
    caller,
    user,
    traceparent,
    deadline,
  };
  return `${JSON.stringify(call).slice(0, -1)},"input":${request.input_json}}`;
}

function outcomeOf(outcome: HostOutcome): RunOutcome {
  switch (outcome.status) {
    case 'ok':
    case 'declared':
      return outcome;
    case 'expired':
      return failure('expired', 'no');
    case 'threw':
      return failure('threw', 'yes', outcome.diagnosis);
    default:
      return failure(outcome.status, 'yes', outcome.diagnosis);
  }
}
