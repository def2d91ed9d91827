import type { ChildProcess } from 'node:child_process';
import type { Duplex, Readable, Writable } from 'node:stream';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { spawnWithWatchdog } from '#processes';
import { MAX_CHUNK_LENGTH } from '#protocol';
import type { ExecutorConfig } from '../config.js';
import { readLines } from '../ipc/lines.js';
import {
  EGRESS_FD,
  FROM_HOST_FD,
  type FromHost,
  MAX_TEXT_LENGTH,
  TO_HOST_FD,
} from '../ipc/messages.js';
import { parseMessage } from '../ipc/parse-message.js';
import { Revocations } from '../ipc/revocations.js';
import { outOfMemory, type StopCause } from '../sandbox/limits/process-watch.js';
import type { Launch } from '../sandbox/sandbox.js';

const STDERR_TAIL_LENGTH = 3000;
const STDERR_PAUSE_MS = 10;
const PIPES_CLOSE_TIMEOUT_MS = 1000;
/** JSON escapes one character as at most six. */
const ESCAPING_FACTOR = 6;
/** JSON inside a question is escaped again, which makes at most three characters of a byte. */
const JSON_ESCAPING_FACTOR = 3;
const GARBLED = `The handler wrote to descriptor ${FROM_HOST_FD}, which is not its own.`;

export interface ProcessExit {
  cause: StopCause;
  diagnosis: string;
  /** Whether everything that the process wrote to its channel was read. */
  wasFullyRead: boolean;
}

export type HostLimits = Pick<ExecutorConfig, 'handlerMemoryMb' | 'maxPayloadBytes'>;

/** The operating system process that hosts a handler, and the channel to it. */
export abstract class HostProcess {
  readonly scratch: string;
  readonly ended: Promise<ProcessExit>;
  private readonly process: ChildProcess;
  private readonly revocations: Revocations;
  private hasExited = false;
  private stopReason?: Omit<ProcessExit, 'wasFullyRead'>;
  private wasFullyRead = true;
  private stderrTail = '';
  private unsent = '';

  constructor(
    { command, args, cwd, scratch }: Launch,
    private readonly limits: HostLimits,
  ) {
    this.scratch = scratch;
    this.revocations = new Revocations(scratch);
    this.process = spawnWithWatchdog(command, args, {
      cwd,
      scratch,
      env: {},
      stdio: ['ignore', 'ignore', 'pipe', 'pipe', 'pipe', 'pipe', this.revocations.hostDescriptor],
    });
    this.process.on('error', (error) => this.stop('crashed', error.message));
    this.process.once('exit', () => void this.releasePipes());
    this.ended = new Promise((resolve) => {
      this.process.once('close', (code, signal) => resolve(this.exitOf(code, signal)));
    });
    if (this.process.pid === undefined) return;

    // A broken pipe means that the process has ended, which `ended` reports.
    for (const pipe of this.process.stdio) pipe?.on('error', () => undefined);
    this.readChannel(this.process.stdio[FROM_HOST_FD] as Readable);
    if (this.process.stderr) this.keepTailOf(this.process.stderr);
  }

  get pid(): number | undefined {
    return this.process.pid;
  }

  get alive(): boolean {
    return !this.stopReason && !this.hasExited;
  }

  /** Undefined if the process could not be started. */
  get egress(): Duplex | undefined {
    return this.process.pid === undefined
      ? undefined
      : (this.process.stdio.at(EGRESS_FD) as Duplex);
  }

  /** The calls of one batch go in one write, and so wake the host once. */
  protected send(line: string): void {
    if (this.process.pid === undefined) return;
    if (this.unsent === '') process.nextTick(() => this.flush());
    this.unsent += `${line}\n`;
  }

  /** If this resolves to true before `started` has come for the call, the call will never start. */
  protected async revoke(id: number): Promise<boolean> {
    const isMarked = this.revocations.mark(id);
    // Between two turns of the event loop, all that is in the channel is read.
    await nextTurn();
    await nextTurn();
    return isMarked && this.wasFullyRead;
  }

  stop(cause: StopCause, diagnosis = 'The executor stopped the process.'): void {
    this.stopReason ??= { cause, diagnosis };
    if (this.process.pid !== undefined) this.process.kill('SIGKILL');
  }

  protected abstract receive(message: FromHost): void;

  private flush(): void {
    (this.process.stdio[TO_HOST_FD] as Writable).write(this.unsent);
    this.unsent = '';
  }

  private readChannel(channel: Readable): void {
    const garbled = (): void => {
      this.wasFullyRead = false;
      this.stop('crashed', GARBLED);
    };
    const onLine = (line: string): void => {
      try {
        this.receive(parseMessage(line));
      } catch {
        garbled();
      }
    };
    const maxLength =
      Math.max(JSON_ESCAPING_FACTOR * this.limits.maxPayloadBytes, MAX_CHUNK_LENGTH) +
      ESCAPING_FACTOR * 2 * MAX_TEXT_LENGTH;
    readLines(channel, maxLength, onLine, garbled);
  }

  /** Read slowly, so that a flood slows its writer and not the executor. */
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

  /** Something that the handler started may have left its process group and kept the pipes. */
  private async releasePipes(): Promise<void> {
    this.hasExited = true;
    const timer = setTimeout(() => {
      this.wasFullyRead &&= (this.process.stdio[FROM_HOST_FD] as Readable).readableEnded;
      for (const pipe of this.process.stdio) pipe?.destroy();
    }, PIPES_CLOSE_TIMEOUT_MS);
    await this.ended;
    clearTimeout(timer);
  }

  private exitOf(code: number | null, signal: string | null): ProcessExit {
    const { wasFullyRead, stderrTail, stopReason } = this;
    this.revocations.close();
    if (stopReason) return { ...stopReason, wasFullyRead };
    if (stderrTail.includes('JavaScript heap out of memory')) {
      return { cause: 'memory', diagnosis: outOfMemory(this.limits.handlerMemoryMb), wasFullyRead };
    }
    const how = signal ? `was ended by ${signal}` : `exited with code ${String(code)}`;
    const diagnosis = `The process ${how}.\n${stderrTail}`.trim();
    return { cause: 'crashed', diagnosis, wasFullyRead };
  }
}
