import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';

export interface SeenRequest {
  method: string;
  /** The path and the query, as they were sent. */
  url: string;
  headers: IncomingHttpHeaders;
  body: string;
}

export interface MockUpstream {
  url: string;
  port: number;
  requests: SeenRequest[];
  close(): Promise<void>;
}

/** What it returns is sent as JSON. If it returns nothing, the response is its own to end. */
type Responder = (request: SeenRequest, response: ServerResponse) => unknown;

/** An HTTP server on loopback that remembers what it was asked. */
export async function startUpstream(respond: Responder, port = 0): Promise<MockUpstream> {
  const requests: SeenRequest[] = [];
  const server = createServer((incoming, response) => {
    const answer = async (): Promise<void> => {
      const { method = '', url = '', headers } = incoming;
      const request = { method, url, headers, body: await text(incoming) };
      requests.push(request);
      const result = await respond(request, response);
      if (result === undefined || result === response) return;
      response.setHeader('Content-Type', 'application/json').end(JSON.stringify(result));
    };
    answer().catch(() => response.destroy());
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  const address = server.address() as AddressInfo;
  return {
    url: `http://127.0.0.1:${address.port}`,
    port: address.port,
    requests,
    async close() {
      const closed = once(server.close(), 'close');
      server.closeAllConnections();
      await closed;
    },
  };
}
