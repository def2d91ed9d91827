import { hash } from 'node:crypto';
import { isSpecType, type RequestId } from '@modelcontextprotocol/server';
import type { RequestOf } from '#protocol';

/** A request's id is unique only within its session. Any server that knows both gets the same `Call-Id`. */
export function callIdOf(session: string, id: RequestId): string {
  return hash('sha256', JSON.stringify([session, id]), 'base64url');
}

/**
 * What to tell the mesh if this message cancels a request. The SDK misses a cancellation where the
 * request went to another gateway, or where its answer has just been sent.
 */
export function cancellationIn(
  session: string,
  message: unknown,
): RequestOf<'calls.cancel'> | undefined {
  if (!isSpecType.CancelledNotification(message)) return undefined;
  const { requestId, reason = '' } = message.params;
  if (requestId === undefined) return undefined;
  // Clients also send this when their own time is up. The user then still wants the job.
  const job = /time[ds]?[ _-]?out/i.test(reason) ? undefined : true;
  return { call_id: callIdOf(session, requestId), job };
}
