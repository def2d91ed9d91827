import pRetry from 'p-retry';
import { JetStreamApiError } from '@nats-io/jetstream';
import { InvalidArgumentError } from '@nats-io/transport-node';
import type { Storage } from '#service-kit';
import type { Body } from '#transport';

/** Within a stream's two minutes of deduplication, and long enough for several elections. */
const RESEND = { retries: Infinity, minTimeout: 50, maxTimeout: 500, maxRetryTime: 60_000 };
const MESSAGE_TOO_LARGE = 10054;
export const STREAM_FULL = 10077;

/**
 * Resends until the broker confirms, to each of the subjects in turn, and fails once all have
 * refused. The id makes each stream keep one copy.
 */
export async function publishOnce(
  storage: Storage,
  message: { subjects: string[]; id: string; body: Body },
  onFailedAttempt?: (error: Error) => void,
): Promise<void> {
  const { subjects, id, body } = message;
  const subjectOf = (attempt: number): string => subjects[(attempt - 1) % subjects.length] ?? '';
  const refusing = new Set<string>();
  await pRetry((attempt) => storage.append(subjectOf(attempt), id, body), {
    ...RESEND,
    onFailedAttempt: ({ error }) => onFailedAttempt?.(error),
    shouldRetry: ({ error, attemptNumber }) => {
      if (isFinalRefusal(error)) refusing.add(subjectOf(attemptNumber));
      return refusing.size < subjects.length;
    },
  });
}

function isFinalRefusal(error: Error): boolean {
  if (error instanceof JetStreamApiError) {
    return [STREAM_FULL, MESSAGE_TOO_LARGE].includes(error.code);
  }
  return error instanceof InvalidArgumentError;
}
