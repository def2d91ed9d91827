import { Controller, Get, Post, Req, Res } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { isJsonObject, parseJson } from '#json';
import { type BrowserSession, keyIdOf, type KeyInfo, type Reply, SkillbusError } from '#protocol';
import { Forwarder } from '../forwarder.js';
import { sendReply } from '../send-reply.js';
import { PERSON_COOKIE, SESSION_COOKIE } from './cookies.js';
import { csrfTokenOf, keepSession, sessionAuthorization, sessionKeyOf } from './session.js';

@Controller('auth')
export class SessionController {
  constructor(private readonly forwarder: Forwarder) {}

  @Get('methods')
  async methods(@Res() response: FastifyReply): Promise<void> {
    const reply = await this.forwarder.ask('oidc.status', {});
    sendMapped(response, reply, ({ enabled }) => ({ oidc: enabled }));
  }

  @Get('session')
  async session(@Req() request: FastifyRequest, @Res() response: FastifyReply): Promise<void> {
    const secret = sessionKeyOf(request);
    if (secret === undefined) throw SkillbusError.of('UNAUTHENTICATED', 'Sign in first.');
    const reply = await this.forwarder.ask('whoami', {}, `Bearer ${secret}`);
    sendMapped(response, reply, (key) => browserSession(key, secret));
  }

  /** The person's own key is used this once, and the browser keeps only a short-lived one. */
  @Post('key')
  async signIn(
    @Req() request: FastifyRequest<{ Body?: Buffer }>,
    @Res() response: FastifyReply,
  ): Promise<void> {
    const reply = await this.forwarder.ask('sessions.open', {}, `Bearer ${keyIn(request.body)}`);
    // TLS ends at a proxy, but the browser says how it got the page.
    const secure = request.headers.origin?.startsWith('https:') ?? false;
    if (reply.ok) keepSession(response, reply.output, secure);
    sendMapped(response, reply, ({ key, ...info }) => browserSession(info, key));
  }

  /** The browser forgets the session even if the registry cannot be told, which the reply then says. */
  @Post('out')
  async signOut(@Req() request: FastifyRequest, @Res() response: FastifyReply): Promise<void> {
    const reply = await this.forwarder.ask('sessions.close', {}, sessionAuthorization(request));
    SESSION_COOKIE.clear(response);
    PERSON_COOKIE.clear(response);
    const hasEnded = reply.ok || reply.error.code === 'UNAUTHENTICATED';
    sendReply(response, hasEnded ? { ok: true, output: {}, meta: reply.meta } : reply);
  }
}

function keyIn(body: Buffer = Buffer.alloc(0)): string {
  const parsed = parseJson(body);
  const given = parsed.ok && isJsonObject(parsed.value) ? parsed.value.key : undefined;
  if (typeof given !== 'string') throw SkillbusError.of('BAD_REQUEST', 'Send {"key": "sb_…"}.');
  if (keyIdOf(given.trim()) !== undefined) return given.trim();
  throw SkillbusError.of('UNAUTHENTICATED', 'That is not a key. A key reads sb_<id>_<secret>.', {
    reason: { kind: 'malformed_key' },
  });
}

function browserSession(key: KeyInfo, secret: string): BrowserSession {
  return { key, csrf: csrfTokenOf(secret) };
}

function sendMapped<T>(response: FastifyReply, reply: Reply<T>, map: (output: T) => object): void {
  sendReply(response, reply.ok ? { ...reply, output: map(reply.output) } : reply);
}
