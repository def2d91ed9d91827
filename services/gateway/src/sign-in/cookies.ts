import type { CookieSerializeOptions } from '@fastify/cookie';
import type { FastifyReply, FastifyRequest } from 'fastify';

/** Over TLS its name has the prefix with which browsers keep other hosts from setting it. */
class PrivateCookie {
  constructor(
    private readonly name: string,
    private readonly sameSite: 'strict' | 'lax',
  ) {}

  read({ cookies }: FastifyRequest): string | undefined {
    return cookies[this.nameFor(true)] ?? cookies[this.nameFor(false)];
  }

  set(response: FastifyReply, value: string, secure: boolean, lifeMs: number): void {
    const maxAge = Math.ceil(lifeMs / 1000);
    response.setCookie(this.nameFor(secure), value, { ...this.optionsFor(secure), maxAge });
  }

  clear(response: FastifyReply): void {
    for (const secure of [true, false]) {
      const name = this.nameFor(secure);
      if (name in response.request.cookies) response.clearCookie(name, this.optionsFor(secure));
    }
  }

  private nameFor(secure: boolean): string {
    return secure ? `__Host-${this.name}` : this.name;
  }

  private optionsFor(secure: boolean): CookieSerializeOptions {
    return { httpOnly: true, path: '/', sameSite: this.sameSite, secure };
  }
}

/** Holds the session's key, so no replica needs a store or a secret of its own. */
export const SESSION_COOKIE = new PrivateCookie('skillbus_session', 'strict');

/** Holds the proof of who is at the browser, and must come with a link from another site. */
export const PERSON_COOKIE = new PrivateCookie('skillbus_person', 'lax');

/** Holds an attempt to connect an account, and must come back from the provider's site. */
export const CONNECT_COOKIE = new PrivateCookie('skillbus_connect', 'lax');

/** Holds an attempt at OpenID Connect, and must come back with the visitor from the provider's site. */
export const ATTEMPT_COOKIE = new PrivateCookie('skillbus_sign_in', 'lax');
