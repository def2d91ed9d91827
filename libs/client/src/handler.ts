import type { Json } from '#json';
import type { Attachment, Caller } from '#protocol';
import type { AttachmentReference, NewAttachment } from './attachments/transfer.js';
import type { Skills, TypedArguments, TypedOutput, UntypedName } from './skills.js';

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
  /** True if the identity provider vouched for `user`, who is otherwise only the caller's claim. */
  userVerified: boolean;
  /** Set when the call is traced. Send it as that header to whatever you call. */
  traceparent?: string;
  /** Aborted when the attempt's time is up, or when the job is cancelled or moves to another executor. */
  signal: AbortSignal;
  /** Those that the contract lists under `secrets`. */
  secrets: Readonly<Record<string, string>>;
  /**
   * The end user's own token, if the contract names a `connection`. It is replaced before it
   * expires, so read it for each request.
   */
  connection: { readonly token: string };
  /** Those that the contract lists under `variables`. */
  variables: Readonly<Record<string, string>>;
  log: HandlerLog;
  /** Tells a job's caller how far it is, from 0 to 1. Outside a job it does nothing. */
  progress: (fraction: number, message?: string) => void;
  /**
   * Saves at most 256 KiB of JSON, and resolves once that is stored. Outside a job it stores nothing.
   *
   * @example
   * for (let page = (ctx.resumed as number | undefined) ?? 0; page < pages; page++) {
   *   await exportPage(page);
   *   await ctx.checkpoint(page + 1);
   * }
   */
  checkpoint: (state: unknown) => Promise<void>;
  /** The job's last checkpoint, if it runs again after its executor has stopped. */
  resumed: unknown;
  /**
   * Calls a skill from the contract's `dependencies`, as the same caller and user, and gives its
   * output. A failure is thrown as an error with the skill's `code`, `message` and `retryable`.
   */
  invoke: HandlerInvoke;
  /** The files in this call's input, and new ones for its output. */
  attachments: HandlerAttachments;
}

export interface HandlerAttachments {
  /** The whole file, in memory. It is a `Buffer`. */
  read: (attachment: AttachmentReference) => Promise<Uint8Array>;
  /** The file in chunks, each fetched as it is needed. */
  stream: (attachment: AttachmentReference) => AsyncIterable<Uint8Array>;
  /**
   * Stores a file for the caller, and gives the value to put in the output.
   *
   * @example
   * return { report: await ctx.attachments.write({ name: 'report.csv', data: rows() }) };
   */
  write: (file: NewAttachment) => Promise<Attachment>;
}

/** It is typed by the skill's name once `skillbus types` has been run. */
interface HandlerInvoke {
  <Name extends keyof Skills>(
    name: Name,
    ...input: TypedArguments<Skills[Name], never>
  ): Promise<TypedOutput<Skills[Name]>>;
  <Output = Json, Name extends string = string>(
    name: UntypedName<Name>,
    input?: unknown,
  ): Promise<Output>;
}

type LogFunction = (...values: unknown[]) => void;

/** `log(…)` is `log.info(…)`. Operators see these lines under the request id; callers never do. */
export type HandlerLog = LogFunction & Record<'debug' | 'info' | 'warn' | 'error', LogFunction>;
