import { MEBIBYTE } from '#protocol';
import { IsWholeNumber, ServiceConfig } from '#runtime';

export const LONGEST_APPROVAL_MS = 60 * 60 * 1000;

export class RouterConfig extends ServiceConfig {
  /** For cached results, and again for last good results. */
  @IsWholeNumber(1024, 16_384 * MEBIBYTE)
  cacheBytes = 64 * MEBIBYTE;

  /** For the input of all calls in progress. One skill can take a quarter of it. */
  @IsWholeNumber(16 * MEBIBYTE, 16_384 * MEBIBYTE)
  inFlightBytes = 256 * MEBIBYTE;

  /** How long an open breaker waits before it lets one call through. */
  @IsWholeNumber(10, 3_600_000)
  breakerResetMs = 5000;

  /** How long an approval can be granted and spent, from when it was asked for. */
  @IsWholeNumber(1000, LONGEST_APPROVAL_MS)
  approvalTtlMs = LONGEST_APPROVAL_MS;
}
