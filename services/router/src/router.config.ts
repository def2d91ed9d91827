import { z } from 'zod';
import { IDEMPOTENCY_WINDOW_MS, MAX_PARTITIONS, MEBIBYTE } from '#protocol';
import { flag, httpUrl, oneOf, ServiceConfig, wholeNumber } from '#service-kit';

const HOUR_MS = 60 * 60 * 1000;

/** @settings Router */
export class RouterConfig extends ServiceConfig.with({
  /** Memory for cached results. Last good results get the same amount again. */
  cacheBytes: wholeNumber(1024, 16_384 * MEBIBYTE).default(64 * MEBIBYTE),
  /** Memory for the input of all calls in progress. One skill can take a quarter of it. */
  inFlightBytes: wholeNumber(16 * MEBIBYTE, 16_384 * MEBIBYTE).default(256 * MEBIBYTE),
  /**
   * How many buckets share the idempotency claims. The first router to start fixes the count.
   * Without this setting, a router uses the count that it finds on the broker.
   */
  writePartitions: wholeNumber(1, MAX_PARTITIONS).optional().meta({ default: 1 }),
  /** How long an open circuit breaker waits before it lets one call through. */
  breakerResetMs: wholeNumber(10, 3_600_000).default(5000),
  /** How long [an approval](../guides/approvals.md) can be granted and used after its request, unless its contract says. */
  approvalTtlMs: wholeNumber(1000, HOUR_MS).default(HOUR_MS),
  /** How long a model's identical call can count as [a repeat](../guides/repeated-writes.md). */
  repeatWindowMs: wholeNumber(1000, IDEMPOTENCY_WINDOW_MS / 2).default(60 * 60 * 1000),
  /** How long the provider of a [connection](../guides/connections.md) has to give a token. */
  connectionTimeoutMs: wholeNumber(100, 30_000).default(10_000),
  /** How many jobs of one skill one caller can have queued. More are refused with `OVERLOADED`. */
  maxQueuedJobs: wholeNumber(1, 1_000_000).default(10_000),
  /** Which jobs send [a notice](notices.md) when they end. */
  jobNotices: oneOf(['none', 'failed', 'all']).default('none'),
  /** Whether searches that found no clear match go into the audit trail. */
  recordSearches: flag().default(true),
  /**
   * An OpenAI-compatible API, such as `http://localhost:11434/v1`, for
   * [search](../guides/search.md) by meaning as well as by words. `/embeddings` is added to it.
   */
  embeddingsUrl: httpUrl(
    'must be an http(s) address with no password, such as http://localhost:11434/v1',
  ).optional(),
  /** The name of the embedding model. */
  embeddingsModel: z.string().optional(),
  /** A bearer token for that API. */
  embeddingsKey: z.string().optional(),
  /** How long a search waits for the embedding of its query. */
  embeddingsTimeoutMs: wholeNumber(10, 30_000).default(1000),
}) {}
