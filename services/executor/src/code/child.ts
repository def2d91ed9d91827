import type { ChildProcess } from 'node:child_process';
import type { Duplex, Readable, Writable } from 'node:stream';
import { pause } from '#runtime';
import { spawnTethered } from '#tether';
import type { Launch } from '../sandbox/sandbox.js';
import { readLines } from './lines.js';
import { residentMb } from './memory.js';
import { EGRESS_FD, FROM_HOST_FD, type FromHost, MAX_TEXT_LENGTH, TO_HOST_FD } from './messages.js';
import { parseMessage } from './parse-message.js';

const MEMORY_CHECK_INTERVAL_MS = 100;
const STDERR_TAIL_LENGTH = 3000;
const STDERR_PAUSE_MS = 10;
const PIPES_CLOSE_TIMEOUT_MS = 1000;
/** JSON spends at most six characters on one. */
const ESCAPING_FACTOR = 6;

export type StopCause = 'crashed' | 'memory' | 'stuck' | 'idle' | 'evicted' | 'unloaded';

export interface Ending {
  cause: StopCause;
  diagnosis: string;
  /** Whether everything that the process wrote to its channel was read. */
  heardAll: boolean;
}

export interface ChildLimits {
  handlerMemoryMb: number;
  maxPayloadBytes: number;
}

/** A host as the operating system sees it: a process, its channel and its memory. */
export class Child {
  readonly ended: Promise<Ending>;
  private readonly process: ChildProcess;
  private readonly exited = new AbortController();
  private verdict?: Omit<Ending, 'heardAll'>;
  private heardAll = true;
  private stderrTail = '';
  private unsent = '';

  constructor(
    { command, args, cwd, scratch }: Launch,
    private readonly limits: ChildLimits,
    private readonly onMessage: (message: FromHost) => void,
  ) {
    this.process = spawnTethered(command, args, {
      cwd,
      scratch,
      env: {},
      stdio: ['ignore', 'ignore', 'pipe', 'pipe', 'pipe', 'pipe'],
    });
    this.process.on('error', (error) => this.stop('crashed', error.message));
    this.process.once('exit', () => void this.releasePipes());
    this.ended = new Promise((resolve) => {
      this.process.once('close', (code, signal) => resolve(this.ending(code, signal)));
    });
    if (this.process.pid === undefined) return;

    // A broken pipe means that the process has ended, which `ended` reports.
    for (const pipe of this.process.stdio) pipe?.on('error', () => undefined);
    this.readChannel(this.process.stdio[FROM_HOST_FD] as Readable);
    if (this.process.stderr) this.keepTailOf(this.process.stderr);
    void this.watchMemory(this.process.pid);
  }

  get alive(): boolean {
    return !this.verdict && !this.exited.signal.aborted;
  }

  /** Undefined if the process could not be started. */
  get egress(): Duplex | undefined {
    return this.process.pid === undefined
      ? undefined
      : (this.process.stdio.at(EGRESS_FD) as Duplex);
  }

  /** The calls of one batch go in one write, and so wake the host once. */
  send(line: string): void {
    if (this.process.pid === undefined) return;
    if (this.unsent === '') process.nextTick(() => this.flush());
    this.unsent += `${line}\n`;
  }

  stop(cause: StopCause, diagnosis = 'The executor stopped the process.'): void {
    this.verdict ??= { cause, diagnosis };
    if (this.process.pid !== undefined) this.process.kill('SIGKILL');
  }

  private flush(): void {
    (this.process.stdio[TO_HOST_FD] as Writable).write(this.unsent);
    this.unsent = '';
  }

  private readChannel(channel: Readable): void {
    const garbled = (): void => {
      this.heardAll = false;
      this.stop(
        'crashed',
        `The handler wrote to descriptor ${FROM_HOST_FD}, which is not its own.`,
      );
    };
    const receive = (line: string): void => {
      try {
        this.onMessage(parseMessage(line));
      } catch {
        garbled();
      }
    };
    const maxLength = ESCAPING_FACTOR * (this.limits.maxPayloadBytes + 2 * MAX_TEXT_LENGTH);
    readLines(channel, maxLength, receive, garbled);
  }

  /** Read at a measured pace, so that a flood slows its writer and not the executor. */
  private keepTailOf(stderr: Readable): void {
    stderr.setEncoding('utf8').on('data', (chunk: string) => {
      const text = this.stderrTail + chunk;
      // A line is kept whole or not at all: part of a secret could not be masked.
      this.stderrTail =
        text.length > STDERR_TAIL_LENGTH
          ? text.slice(-STDERR_TAIL_LENGTH).replace(/^.*/, '')
          : text;
      stderr.pause();
      setTimeout(() => stderr.resume(), STDERR_PAUSE_MS);
    });
  }

  private async watchMemory(pid: number): Promise<void> {
    while (this.alive) {
      if ((await residentMb(pid)) > this.limits.handlerMemoryMb) {
        this.stop('memory', this.outOfMemory());
      }
      await pause(MEMORY_CHECK_INTERVAL_MS, this.exited.signal);
    }
  }

  /** Something that the handler started may have left its process group and kept the pipes. */
  private async releasePipes(): Promise<void> {
    this.exited.abort();
    const timer = setTimeout(() => {
      this.heardAll &&= (this.process.stdio[FROM_HOST_FD] as Readable).readableEnded;
      for (const pipe of this.process.stdio) pipe?.destroy();
    }, PIPES_CLOSE_TIMEOUT_MS);
    await this.ended;
    clearTimeout(timer);
  }

  private ending(code: number | null, signal: string | null): Ending {
    const { heardAll, stderrTail, verdict } = this;
    if (verdict) return { ...verdict, heardAll };
    if (stderrTail.includes('JavaScript heap out of memory')) {
      return { cause: 'memory', diagnosis: this.outOfMemory(), heardAll };
    }
    const how = signal ? `was ended by ${signal}` : `exited with code ${String(code)}`;
    return { cause: 'crashed', diagnosis: `The process ${how}.\n${stderrTail}`.trim(), heardAll };
  }

  private outOfMemory(): string {
    return (
      `The process reached its memory limit of ${this.limits.handlerMemoryMb} MB. ` +
      'Use less, or raise SKILLBUS_HANDLER_MEMORY_MB.'
    );
  }
}
