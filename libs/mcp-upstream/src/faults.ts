import {
  INVALID_PARAMS,
  METHOD_NOT_FOUND,
  ProtocolError,
  SdkError,
  SdkErrorCode,
  SdkHttpError,
} from '@modelcontextprotocol/client';
import { STREAM_ENDED } from './http-transport.js';

/** How far a failed call got. `unsent` is certain: the tool did not run. */
export type Fault =
  { kind: 'unsent' | 'rejected' | 'failed' | 'lost' } | { kind: 'status'; status: number };

const NO_CONNECTION = new Set<unknown>([
  'ECONNREFUSED',
  'ENOTFOUND',
  'EAI_AGAIN',
  'EACCES',
  'UND_ERR_CONNECT_TIMEOUT',
]);

/** How servers turn away a session that they do not know. The specification says 404. */
const UNKNOWN_SESSION = [400, 404];
const MAX_CAUSES = 5;

export function faultOf(error: unknown): Fault {
  if (error instanceof SdkHttpError) {
    const { status } = error;
    return UNKNOWN_SESSION.includes(status) ? { kind: 'unsent' } : { kind: 'status', status };
  }
  if (error instanceof ProtocolError) {
    if (error.code === STREAM_ENDED) return { kind: 'lost' };
    return {
      kind: [INVALID_PARAMS, METHOD_NOT_FOUND].includes(error.code) ? 'rejected' : 'failed',
    };
  }
  if (error instanceof SdkError && error.code === SdkErrorCode.NotConnected) {
    return { kind: 'unsent' };
  }
  const isUnsent = chainOf(error).some((each) => 'code' in each && NO_CONNECTION.has(each.code));
  return { kind: isUnsent ? 'unsent' : 'lost' };
}

/** "fetch failed" alone says nothing. */
export function causesOf(error: unknown): string {
  const messages = chainOf(error).map(({ message }) => message);
  return [...new Set(messages)].join(': ') || String(error);
}

function chainOf(error: unknown): Error[] {
  const chain: Error[] = [];
  for (let at = error; at instanceof Error && chain.length < MAX_CAUSES; at = at.cause) {
    chain.push(at);
  }
  return chain;
}
