import {
  INVALID_PARAMS,
  METHOD_NOT_FOUND,
  ProtocolError,
  SdkError,
  SdkErrorCode,
  SdkHttpError,
} from '@modelcontextprotocol/client';
import { isJsonObject, parseJson } from '#json';
import { SessionExpired, STREAM_ENDED, TOO_LARGE } from './transport-errors.js';

/** How far a failed call got. `unsent` is certain: the tool did not run. */
export type Fault =
  | { kind: 'unsent' | 'lost' }
  /** `reason` is the server's own text. */
  | { kind: 'rejected' | 'failed' | 'too_large'; reason: string }
  /** The server answered, but not as MCP allows. */
  | { kind: 'invalid'; reason: string }
  | { kind: 'status'; status: number; reason?: string };

const NO_CONNECTION = new Set<unknown>([
  'ECONNREFUSED',
  'ENOTFOUND',
  'EAI_AGAIN',
  'EACCES',
  'UND_ERR_CONNECT_TIMEOUT',
]);

const MAX_CAUSES = 5;

export function faultOf(error: unknown): Fault {
  if (error instanceof SessionExpired) return { kind: 'unsent' };
  if (error instanceof SdkHttpError) {
    return { kind: 'status', status: error.status, reason: reasonIn(error.data.text) };
  }
  if (error instanceof ProtocolError) {
    const { code, message: reason } = error;
    if (code === STREAM_ENDED) return { kind: 'lost' };
    if (code === TOO_LARGE) return { kind: 'too_large', reason };
    const isRejected = [INVALID_PARAMS, METHOD_NOT_FOUND].includes(code);
    return { kind: isRejected ? 'rejected' : 'failed', reason };
  }
  if (error instanceof SdkError && error.code === SdkErrorCode.InvalidResult) {
    return { kind: 'invalid', reason: error.message.replace(/\s+/g, ' ') };
  }
  if (error instanceof SdkError && error.code === SdkErrorCode.NotConnected) {
    return { kind: 'unsent' };
  }
  const isUnsent = chainOf(error).some((each) => 'code' in each && NO_CONNECTION.has(each.code));
  return { kind: isUnsent ? 'unsent' : 'lost' };
}

/** Whether the same request may work later on the same connection, as after a fault of the network. */
export function isTemporary(error: unknown): boolean {
  const isClosed =
    error instanceof SdkError &&
    [SdkErrorCode.NotConnected, SdkErrorCode.ConnectionClosed].includes(error.code);
  if (isClosed || error instanceof SessionExpired) return false;
  const fault = faultOf(error);
  if (fault.kind === 'status') return fault.status === 429 || fault.status >= 500;
  return fault.kind === 'unsent' || fault.kind === 'lost';
}

/** Whether the server answered 401, to a call or while the connection was being opened. */
export function isUnauthorized(error: unknown): boolean {
  return chainOf(error).some((each) => each instanceof SdkHttpError && each.status === 401);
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

/** Some servers send their JSON-RPC error with a status such as 400. */
function reasonIn(body: unknown): string | undefined {
  const parsed = parseJson(String(body));
  const error = parsed.ok && isJsonObject(parsed.value) ? parsed.value.error : undefined;
  return isJsonObject(error) && typeof error.message === 'string' ? error.message : undefined;
}
