import type { Json } from '#json';
import type { ErrorBody, RunRequest } from '#protocol';
import type { StopReason } from '#worker';

/** One JSON message a line. The standard streams are left to the handler. */
export const TO_HOST_FD = 3;
export const FROM_HOST_FD = 4;
/** Both ways, for the connections that the executor makes on a handler's behalf. */
export const EGRESS_FD = 5;
/** A file in which the byte at a call's id is set once the call must not start. */
export const REVOCATIONS_FD = 6;

/** A call's output follows its message, after this, so that the executor need not parse it. */
export const BEFORE_OUTPUT = '\t';

/** A host cuts any text here. That is far past what is kept, so the cut cannot expose a secret. */
export const MAX_TEXT_LENGTH = 65_536;

/** Secrets travel here because a command line and an environment can be read from outside. */
export interface LoadMessage {
  type: 'load';
  entry: string;
  /** Where a Python skill's requirements are installed. */
  packages?: string;
  scratch: string;
  raw_sockets: boolean;
  secrets: Record<string, string>;
  variables: Record<string, string>;
  effect: 'read' | 'write';
  error_codes: string[];
  max_output_bytes: number;
  max_checkpoint_bytes: number;
}

type CallFields =
  | 'request_id'
  | 'idempotency_key'
  | 'caller'
  | 'user'
  | 'user_verified'
  | 'traceparent'
  | 'deadline'
  | 'job';

export interface CallMessage extends Pick<RunRequest, CallFields> {
  type: 'call';
  id: number;
  /** The end user's, for a skill with a `connection`. */
  token?: string;
  input: Json;
}

/** It replaces the token of a call that is running. */
export interface TokenMessage {
  type: 'token';
  id: number;
  token: string;
}

export interface AbortMessage {
  type: 'abort';
  id: number;
  reason: StopReason;
}

export interface Answer {
  value?: unknown;
  error?: ErrorBody;
}

/** `number` is that of the host's `ask`. */
export type AnswerMessage = Answer & { type: 'answer'; number: number };

export type ToHost = LoadMessage | CallMessage | AnswerMessage | AbortMessage | TokenMessage;

// Types only, so that the host's bundle does not take in the schemas.
export type { FromHost, HostOutcome } from './parse-message.js';
export type { Question } from './questions.js';
