import { Readable } from 'node:stream';
import type { Dispatcher } from 'undici';
import { mapValues } from '#json';

/** Text, or bytes that are fetched anew each time that the request is sent. */
export type RequestBody = string | { size: number; open(): AsyncIterable<Uint8Array> };

export interface UpstreamRequest {
  method: Dispatcher.HttpMethod;
  url: URL;
  /** By lower-case name. */
  headers: Record<string, string>;
  body?: RequestBody;
}

export interface ExchangeLimits {
  /** Until the request can be written: the lookup, a proxy's tunnel and TLS all count. */
  connectTimeoutMs: number;
  /** From then until the last byte of the body. */
  responseTimeoutMs?: number;
  maxBodyBytes: number;
  /** Gives a successful answer as soon as its head has come, with a `stream` of any length. */
  streamsSuccess?: boolean;
  /** In epoch milliseconds. Checked at the last moment, as a signal's timer may fire late. */
  sendBy?: number;
  /** Ends the exchange if the request has not been sent yet. */
  unsentSignal?: AbortSignal;
  /** Ends the exchange at any point. */
  signal?: AbortSignal;
}

export type Interruption =
  | { kind: 'deadline' | 'connect_timeout' | 'response_timeout' }
  | { kind: 'too_large'; maxBytes: number }
  | { kind: 'error' | 'undecodable'; error: Error };

export interface UpstreamResponse {
  status: number;
  headers: Record<string, string | string[] | undefined>;
  /** As much as arrived. */
  body: Buffer;
  /** In place of `body`. If it fails, `interruption` says why. Its reader must end or destroy it. */
  stream?: Readable;
  /** Why the body is not whole. */
  interruption?: Interruption;
}

export type Exchange = { request: UpstreamRequest } & (
  | { stage: 'unsent' | 'unanswered'; interruption: Interruption }
  | { stage: 'answered'; response: UpstreamResponse }
);

/** Sends a request at most once, and tells how far it got. */
export function exchange(
  pool: Dispatcher,
  request: UpstreamRequest,
  limits: ExchangeLimits,
): Promise<Exchange> {
  return new Promise((resolve) => {
    const { method, url } = request;
    // undici writes one byte for each character, and text may be in any script.
    const headers = mapValues(request.headers, (text) => Buffer.from(text).toString('latin1'));
    if (typeof request.body === 'object') headers['content-length'] = String(request.body.size);
    const body =
      typeof request.body === 'object'
        ? Readable.from(request.body.open(), { objectMode: false })
        : request.body;
    const target = { origin: url.origin, path: url.pathname + url.search };
    const ownTimers = { headersTimeout: 0, bodyTimeout: 0 };
    const progress = new Progress(request, limits, resolve);
    if (limits.signal?.aborted || limits.unsentSignal?.aborted) progress.onDeadline();
    else pool.dispatch({ ...target, ...ownTimers, method, headers, body }, progress);
  });
}

/** Only undici's lowest interface tells the moment before the first byte is written. */
class Progress implements Dispatcher.DispatchHandler {
  /** Set from the moment that the request is written. */
  private sent?: Dispatcher.DispatchController;
  private head?: Pick<UpstreamResponse, 'status' | 'headers'>;
  private readonly chunks: Buffer[] = [];
  private streamed?: UpstreamResponse & { stream: Readable };
  private bytes = 0;
  private timer?: NodeJS.Timeout;
  private ended = false;

  constructor(
    private readonly request: UpstreamRequest,
    private readonly limits: ExchangeLimits,
    private readonly resolve: (exchange: Exchange) => void,
  ) {
    this.limitTime('connect_timeout', limits.connectTimeoutMs);
    limits.signal?.addEventListener('abort', this.onDeadline);
    limits.unsentSignal?.addEventListener('abort', this.onDeadlineToSend);
  }

  readonly onDeadline = (): void => this.interrupt({ kind: 'deadline' });

  private readonly onDeadlineToSend = (): void => {
    if (!this.sent) this.onDeadline();
  };

  onRequestStart(controller: Dispatcher.DispatchController): void {
    // undici calls this a second time when it is about to resend on a new connection.
    if (this.sent) this.interrupt({ kind: 'error', error: new Error('the connection was reset') });
    if (Date.now() >= (this.limits.sendBy ?? Infinity)) this.onDeadline();
    if (this.ended) {
      controller.abort(new Error('The request is no longer to be sent.'));
      return;
    }
    this.sent = controller;
    this.limitTime('response_timeout', this.limits.responseTimeoutMs);
  }

  onResponseStart(_: unknown, status: number, headers: UpstreamResponse['headers']): void {
    if (status >= 200) this.head = { status, headers };
    if (!this.limits.streamsSuccess || status < 200 || status >= 300) return;
    const stream = new Readable({ read: () => this.sent?.resume() });
    // It may fail before it is read.
    stream
      .on('error', () => undefined)
      .on('close', () => {
        if (!this.ended) this.finish();
        if (!stream.readableEnded) this.sent?.abort(new Error('The response is no longer read.'));
      });
    this.streamed = { status, headers, body: Buffer.alloc(0), stream };
    this.resolve({ request: this.request, stage: 'answered', response: this.streamed });
  }

  onResponseData(controller: Dispatcher.DispatchController, chunk: Buffer): void {
    if (this.streamed) {
      if (!this.streamed.stream.push(chunk)) controller.pause();
      return;
    }
    this.chunks.push(chunk);
    this.bytes += chunk.length;
    const maxBytes = this.limits.maxBodyBytes;
    if (this.bytes > maxBytes) this.interrupt({ kind: 'too_large', maxBytes });
  }

  onResponseEnd(): void {
    this.streamed?.stream.push(null);
    if (this.head) this.answer(this.head);
  }

  onResponseError(_: unknown, error: Error): void {
    this.interrupt({ kind: 'error', error });
  }

  private limitTime(kind: 'connect_timeout' | 'response_timeout', ms: number | undefined): void {
    clearTimeout(this.timer);
    if (ms !== undefined) this.timer = setTimeout(() => this.interrupt({ kind }), ms);
  }

  private interrupt(interruption: Interruption): void {
    if (this.ended) return;
    const { request, head, sent, streamed } = this;
    if (streamed) {
      streamed.interruption = interruption;
      streamed.stream.destroy(new Error('The response was interrupted.'));
    }
    if (head) this.answer({ ...head, interruption });
    else this.end({ request, stage: sent ? 'unanswered' : 'unsent', interruption });
    sent?.abort(new Error('The response is no longer awaited.'));
  }

  private answer(head: Omit<UpstreamResponse, 'body'>): void {
    const response = { ...head, body: Buffer.concat(this.chunks) };
    this.end({ request: this.request, stage: 'answered', response });
  }

  private end(result: Exchange): void {
    this.finish();
    this.resolve(result);
  }

  private finish(): void {
    this.ended = true;
    clearTimeout(this.timer);
    this.limits.signal?.removeEventListener('abort', this.onDeadline);
    this.limits.unsentSignal?.removeEventListener('abort', this.onDeadlineToSend);
  }
}
