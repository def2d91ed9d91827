import { IsOptional, IsUrl } from 'class-validator';
import { MEBIBYTE } from '#protocol';
import { IsWholeNumber } from '#runtime';

export class HttpConfig {
  @IsOptional()
  @IsUrl(
    {
      protocols: ['http', 'https'],
      require_protocol: true,
      require_tld: false,
      allow_underscores: true,
    },
    { message: '$property must be an address such as http://proxy.internal:3128' },
  )
  upstreamProxy?: string;

  /** Hosts, with their subdomains, that are reached without the proxy. */
  upstreamNoProxy = '';

  /** Certificates to trust besides the public ones. */
  @IsOptional()
  upstreamCaFile?: string;

  /** For skills that set none of their own. */
  @IsWholeNumber(1, 600_000)
  upstreamConnectTimeoutMs = 2000;

  /** How soon a busy pool looks its host up again. */
  @IsWholeNumber(1, 86_400_000)
  upstreamPoolMaxAgeMs = 30_000;

  /** Before and after decompression. More than an output may be, as `response` can pick from it. */
  @IsWholeNumber(1024, 64 * MEBIBYTE)
  upstreamMaxResponseBytes = 4 * MEBIBYTE;
}
