import type { FastifyReply } from 'fastify';
import { httpStatusOf, type Reply } from '#protocol';

export function sendReply(response: FastifyReply, reply: Reply<unknown>): void {
  const status = httpStatusOf(reply);
  const retryAfterMs = reply.ok ? undefined : reply.error.retry_after_ms;
  if (retryAfterMs !== undefined) response.header('Retry-After', Math.ceil(retryAfterMs / 1000));
  if (status === 401) response.header('WWW-Authenticate', 'Bearer');
  void response.status(status).header('Cache-Control', 'no-store').send(reply);
}
