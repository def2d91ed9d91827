export const MEBIBYTE = 1024 * 1024;

/** For a call's input, and again for its output. */
export const DEFAULT_MAX_PAYLOAD_BYTES = MEBIBYTE;

/** An audit record holds both input and output, and a publication holds a skill's files. */
export const MIN_BROKER_PAYLOAD_BYTES = 8 * MEBIBYTE;

/** The longest that a long poll is held open. */
export const MAX_WAIT_MS = 30_000;

/** How long an idempotency key gives its first outcome again. */
export const IDEMPOTENCY_WINDOW_MS = 24 * 60 * 60 * 1000;

/** The longest deadline that a caller can ask for. */
export const MAX_TIMEOUT_MS = 60 * 60 * 1000;

/** How long a call to a job waits for it to end, unless `Wait-Ms` says otherwise. */
export const DEFAULT_JOB_WAIT_MS = 5000;

/** How every client sends a request again. */
export const RESENDING = {
  /** The mesh answers by the deadline; this is for the way back, and for a slow audit store. */
  replyGraceMs: 1000,
  /** After this many lost copies, the request itself may be crashing the services that get it. */
  maxLosses: 3,
  firstPauseMs: 25,
  longestPauseMs: 500,
};

/** For a user's id, an idempotency key and every other header but `User-Token`. */
export const MAX_HEADER_LENGTH = 256;

/** A token may list many groups. It must still leave room in the 16 KiB that HTTP has for headers. */
export const MAX_USER_TOKEN_LENGTH = 12_288;
