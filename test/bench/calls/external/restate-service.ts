// The program of the service that Restate calls.
import { createServer, type Http2ServerRequest, type Http2ServerResponse } from 'node:http2';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { listen } from '../listen.js';
import { answerWith } from '../worker.js';
import {
  handler,
  INLINE_WORKFLOW,
  type Input,
  type Output,
  STEPS,
  WORKFLOW,
  WRITE,
} from '../workload.js';

/** The little that is used of an SDK whose own types are not installed. */
interface Sdk {
  service(definition: { name: string; handlers: object }): unknown;
  createEndpointHandler(options: {
    services: unknown[];
  }): (request: Http2ServerRequest, response: Http2ServerResponse) => void;
}

interface Context {
  run(name: string, step: () => Output): Promise<Output>;
  serviceClient(service: { name: string }): Record<typeof WRITE, (input: Input) => Promise<Output>>;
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

async function inSteps(
  input: Input,
  run: (step: string, input: Input) => Promise<Output>,
): Promise<Input> {
  let last = input;
  for (const step of STEPS) last = await run(step, { order_id: last.order_id, note: last.note });
  return last;
}

answerWith(({ folder, name }: { folder: string; name: string }) => {
  const sdk = createRequire(join(folder, 'package.json'))('@restatedev/restate-sdk') as Sdk;
  const handlers: Record<string, (context: Context, input: Input) => Promise<Input>> = {
    // With no `ctx.run`, which would cost Restate one more write to its log.
    [WRITE]: (_, input) => Promise.resolve(handler(input)),
    [WORKFLOW]: (context, input) =>
      inSteps(input, (_, next) => context.serviceClient({ name })[WRITE](next)),
    [INLINE_WORKFLOW]: (context, input) =>
      inSteps(input, (step, next) => context.run(step, () => handler(next))),
  };
  const services = [sdk.service({ name, handlers })];
  return listen(createServer(sdk.createEndpointHandler({ services })));
});
