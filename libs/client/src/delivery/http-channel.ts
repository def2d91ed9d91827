import { headersForFetch, httpPathOf, type Reply } from '#protocol';
import type { Channel, Exchange, Outgoing } from './channel.js';

/** With these, no connection was made, so nothing was sent. */
const NEVER_CONNECTED = new Set([
  'ECONNREFUSED',
  'ENOTFOUND',
  'EAI_AGAIN',
  'UND_ERR_CONNECT_TIMEOUT',
]);

/** OpenSSL's and Node's codes for a certificate that was refused, which is before anything is sent. */
const CERTIFICATE_REFUSED =
  /^(CERT_|ERR_TLS_CERT_|UNABLE_TO_(GET_ISSUER|VERIFY_LEAF))|SELF_SIGNED_CERT/;

interface HttpOptions {
  /** Sent with every request. */
  headers?: Record<string, string>;
  /** Ends the requests in flight, which then count as lost. */
  signal?: AbortSignal;
}

export class HttpChannel implements Channel {
  private readonly base: string;

  constructor(
    url: string,
    private readonly options: HttpOptions = {},
  ) {
    this.base = url.replace(/\/+$/, '');
  }

  async exchange({ address, headers, body }: Outgoing, timeoutMs: number): Promise<Exchange> {
    const { headers: common, signal } = this.options;
    const timeout = AbortSignal.timeout(Math.ceil(timeoutMs));
    try {
      const response = await fetch(this.base + httpPathOf(address), {
        method: 'POST',
        headers: { 'Content-Type': 'application/json', ...common, ...headersForFetch(headers) },
        body,
        signal: signal ? AbortSignal.any([signal, timeout]) : timeout,
      });
      const reply = (await response.json()) as Partial<Reply<unknown>>;
      // Anything else came from a proxy on the way, which may or may not have passed the request on.
      if (typeof reply.ok !== 'boolean' || !reply.meta) return { status: 'lost' };
      return { status: 'answered', reply: reply as Reply<unknown> };
    } catch (error) {
      const { code = '' } = ((error as Error).cause ?? {}) as NodeJS.ErrnoException;
      if (CERTIFICATE_REFUSED.test(code)) {
        const cause =
          `the certificate of ${this.base} was refused (${code}). ` +
          "If it is from a private authority, name that authority's file in NODE_EXTRA_CA_CERTS";
        return { status: 'not_delivered', cause };
      }
      if (!NEVER_CONNECTED.has(code)) return { status: 'lost' };
      return { status: 'not_delivered', cause: `${this.base} cannot be reached (${code})` };
    }
  }

  close(): Promise<void> {
    return Promise.resolve();
  }
}
