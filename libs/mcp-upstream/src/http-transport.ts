import { setTimeout as sleep } from 'node:timers/promises';
import {
  isJSONRPCRequest,
  type JSONRPCMessage,
  StreamableHTTPClientTransport,
} from '@modelcontextprotocol/client';

type SendOptions = Parameters<StreamableHTTPClientTransport['send']>[1];

/** Outside the range that JSON-RPC and MCP keep for themselves. */
export const STREAM_ENDED = -31_999;
const FAREWELL_MS = 1000;

/** Fails a request whose stream ends without an answer. The SDK would wait out its timeout. */
export class HttpTransport extends StreamableHTTPClientTransport {
  /** A server keeps a session until it is told to end it. */
  override async close(): Promise<void> {
    const told = this.terminateSession().catch(() => undefined);
    await Promise.race([told, sleep(FAREWELL_MS, undefined, { ref: false })]);
    await super.close();
  }

  override send(message: JSONRPCMessage | JSONRPCMessage[], options?: SendOptions): Promise<void> {
    if (!isJSONRPCRequest(message) || options?.onRequestStreamEnd) {
      return super.send(message, options);
    }
    // The client ignores a second answer to a request.
    const error = { code: STREAM_ENDED, message: 'The response ended without an answer.' };
    const onRequestStreamEnd = (): void =>
      this.onmessage?.({ jsonrpc: '2.0', id: message.id, error });
    return super.send(message, { ...options, onRequestStreamEnd });
  }
}
