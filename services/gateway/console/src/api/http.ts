import type { ErrorBody, Reply } from '#protocol';

/** The code of a request that got no envelope back. */
export const NO_ANSWER = 'NO_ANSWER';

export class ApiError extends Error {
  constructor(readonly body: ErrorBody) {
    super(body.message);
  }
}

export function hasCode(error: unknown, code: string): boolean {
  return error instanceof ApiError && error.body.code === code;
}

export async function exchange<Output>(path: string, init?: RequestInit): Promise<Reply<Output>> {
  try {
    const response = await fetch(path, init);
    return (await response.json()) as Reply<Output>;
  } catch (error) {
    init?.signal?.throwIfAborted();
    throw new ApiError({ code: NO_ANSWER, message: String(error), retryable: true });
  }
}

export function outputOf<Output>(reply: Reply<Output>): Output {
  if (!reply.ok) throw new ApiError(reply.error);
  return reply.output;
}
