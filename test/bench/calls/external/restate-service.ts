// The program of the service that Restate calls.
import { createServer, type Http2ServerRequest, type Http2ServerResponse } from 'node:http2';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { listen } from '../listen.js';
import { answerWith } from '../worker.js';
import { handler, type Input, WRITE } from '../workload.js';

/** The little that is used of an SDK whose own types are not installed. */
interface Sdk {
  service(definition: { name: string; handlers: object }): unknown;
  createEndpointHandler(options: {
    services: unknown[];
  }): (request: Http2ServerRequest, response: Http2ServerResponse) => void;
}

// Its default is a line for each call.
process.env.RESTATE_LOGGING = 'ERROR';

// The SDK needs this, which came with Node 22.
if (!('withResolvers' in Promise)) Object.assign(Promise, { withResolvers });

function withResolvers(): object {
  const settlers = {};
  const promise = new Promise((resolve, reject) => Object.assign(settlers, { resolve, reject }));
  return Object.assign(settlers, { promise });
}

answerWith(({ folder, name }: { folder: string; name: string }) => {
  const sdk = createRequire(join(folder, 'package.json'))('@restatedev/restate-sdk') as Sdk;
  // With no `ctx.run`, which would cost Restate one more write to its log.
  const handlers = { [WRITE]: (_: unknown, input: Input) => Promise.resolve(handler(input)) };
  const services = [sdk.service({ name, handlers })];
  return listen(createServer(sdk.createEndpointHandler({ services })));
});
