import type { Msg } from '@nats-io/transport-node';
import type { Body, Headers } from '#requester';

/** A request, whether it came alone or in a batch. */
export interface Incoming {
  subject: string;
  headers: Headers;
  data: Uint8Array;
  /** Where its reply goes, if it came alone. */
  reply?: string;
  respond(body: Body): void;
}

export function incomingFrom(message: Msg): Incoming {
  const { subject, data, reply } = message;
  // A `Buffer` comes from a pool. Given text, the client allocates memory for each message.
  const respond = (body: Body): void => {
    message.respond(typeof body === 'string' ? Buffer.from(body) : body);
  };
  return { subject, headers: headersOf(message), data, reply, respond };
}

/** The NATS client throws on a malformed header block. Such a request counts as having none. */
function headersOf(message: Msg): Headers {
  try {
    const entries = Array.from(message.headers ?? [], ([name, [value = '']]) => [name, value]);
    return Object.fromEntries(entries) as Headers;
  } catch {
    return {};
  }
}
