import { MEBIBYTE } from '#protocol';
import { IsWholeNumber, ServiceConfig } from '#runtime';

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
}
