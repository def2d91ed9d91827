import type { Msg } from '@nats-io/transport-node';
import { v7 as uuid } from 'uuid';
import { HEADERS, type RequestHeaders } from '#protocol';

const FIELD_BY_HEADER = new Map(
  Object.entries(HEADERS).map(([field, name]) => [
    name.toLowerCase(),
    field as keyof RequestHeaders,
  ]),
);

/** One request as it arrived. A handler gets it with `@Ctx()`. */
export class RequestContext {
  readonly requestId = uuid();
  readonly subject: string;
  readonly body: Uint8Array;
  readonly headers: RequestHeaders = {};

  constructor(message: Msg) {
    this.subject = message.subject;
    this.body = message.data;
    for (const [name, values] of readHeaders(message)) {
      const field = FIELD_BY_HEADER.get(name.toLowerCase());
      if (field && values[0]) this.headers[field] = values[0];
    }
  }
}

/** The NATS client throws on a malformed header block. Such a request counts as having none. */
export function readHeaders(message: Msg): Iterable<[string, string[]]> {
  try {
    return message.headers ?? [];
  } catch {
    return [];
  }
}
