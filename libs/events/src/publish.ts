import { JetStreamApiError } from '@nats-io/jetstream';
import { InvalidArgumentError } from '@nats-io/transport-node';
import pRetry from 'p-retry';
import type { Storage } from '#runtime';

/** Within a stream's two minutes of deduplication, and long enough for several elections. */
const RESEND = { retries: Infinity, minTimeout: 50, maxTimeout: 500, maxRetryTime: 60_000 };
const MESSAGE_TOO_LARGE = 10054;
const STREAM_FULL = 10077;

/** Resends until the broker confirms. The id makes it keep one copy. */
export async function publishOnce(
  storage: Storage,
  message: { subject: string; id: string; body: string },
): Promise<void> {
  const { subject, id, body } = message;
  await pRetry(() => storage.client.publish(subject, body, { msgID: id }), {
    ...RESEND,
    shouldRetry: ({ error }) => !isFinalRefusal(error),
  });
}

function isFinalRefusal(error: Error): boolean {
  if (error instanceof JetStreamApiError) {
    return [STREAM_FULL, MESSAGE_TOO_LARGE].includes(error.code);
  }
  return error instanceof InvalidArgumentError;
}
