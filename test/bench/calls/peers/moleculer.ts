import { type ActionSchema, type BrokerOptions, type Context, ServiceBroker } from 'moleculer';
import { handler, type Input, ORDER_ID, type Output } from '../workload.js';
import type { Peer } from './peer.js';

const PARAMS = { order_id: { type: 'string', pattern: ORDER_ID }, note: 'string', $$strict: true };

/** Three nodes. The two that serve have the validator, retries, the breaker and metrics on. */
export const peer: Peer = {
  async executor(url) {
    await startNode(url, 'executor', { handler: ({ params }: Context<Input>) => handler(params) });
    return url;
  },

  async router(url) {
    const broker = await startNode(url, 'router', {
      params: PARAMS,
      handler: (context: Context<Input>) => context.call('executor.run', context.params),
    });
    await broker.waitForServices('executor');
    return url;
  },

  async client(url) {
    const broker = new ServiceBroker(connectedTo(url));
    await broker.start();
    await broker.waitForServices('router');
    return (input) => broker.call<Output, Input>('router.run', input);
  },
};

function connectedTo(url: string): BrokerOptions {
  return { transporter: { type: 'NATS', options: { url } }, logger: false, requestTimeout: 10_000 };
}

async function startNode(url: string, name: string, run: ActionSchema): Promise<ServiceBroker> {
  const broker = new ServiceBroker({
    ...connectedTo(url),
    validator: true,
    retryPolicy: { enabled: true },
    circuitBreaker: { enabled: true },
    metrics: { enabled: true },
  });
  broker.createService({ name, actions: { run } });
  await broker.start();
  return broker;
}
