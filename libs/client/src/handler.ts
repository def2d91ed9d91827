import type { Caller } from '#protocol';

/** The default export of a skill's `handler.ts`. */
export type Handler<Input, Output> = (
  input: Input,
  ctx: HandlerContext,
) => Output | Promise<Output>;

export interface HandlerContext {
  requestId: string;
  /** Pass it to whatever you write to. It is the request id when the caller gave no key. */
  idempotencyKey: string;
  caller: Caller;
  user?: string;
  /** Set when the call is traced. Send it as that header to whatever you call. */
  traceparent?: string;
  /** Aborted when the attempt's time is up. */
  signal: AbortSignal;
  /** Those that the contract lists under `secrets`. */
  secrets: Readonly<Record<string, string>>;
  /** Those that the contract lists under `variables`. */
  variables: Readonly<Record<string, string>>;
  log: HandlerLog;
}

type LogFunction = (...values: unknown[]) => void;

/** `log(…)` is `log.info(…)`. Operators see these lines under the request id; callers never do. */
export type HandlerLog = LogFunction & Record<'debug' | 'info' | 'warn' | 'error', LogFunction>;
