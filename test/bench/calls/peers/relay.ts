import { connect, createInbox, type Msg, type NatsConnection } from '@nats-io/transport-node';
import { handler, type Input, type Output } from '../workload.js';
import type { Peer } from './peer.js';

/** The limit: two hops over NATS and nothing else. The router passes bytes on unread. */
export const peer: Peer = {
  async executor(url) {
    await serve(await connect({ servers: url }), 'relay.executor', (message) => {
      message.respond(JSON.stringify(handler(message.json<Input>())));
    });
    return url;
  },

  async router(url) {
    const connection = await connect({ servers: url });
    const request = requesterOn(connection, 'relay.executor');
    await serve(connection, 'relay.router', (message) => {
      request(message.data, (reply) => message.respond(reply.data));
    });
    return url;
  },

  async client(url) {
    const request = requesterOn(await connect({ servers: url }), 'relay.router');
    return (input) =>
      new Promise((resolve) => {
        request(JSON.stringify(input), (reply) => resolve(reply.json<Output>()));
      });
  },
};

function serve(connection: NatsConnection, subject: string, handle: (message: Msg) => void) {
  connection.subscribe(subject, { queue: 'relay', callback: (_, message) => handle(message) });
  return connection.flush();
}

/** One inbox and a map, which is quicker than the client's own `request`. */
function requesterOn(connection: NatsConnection, subject: string) {
  const inbox = createInbox();
  const waiting = new Map<string, (reply: Msg) => void>();
  let serial = 0;
  connection.subscribe(`${inbox}.*`, {
    callback(_, message) {
      waiting.get(message.subject)?.(message);
      waiting.delete(message.subject);
    },
  });
  return (body: string | Uint8Array, onReply: (reply: Msg) => void): void => {
    const reply = `${inbox}.${serial++}`;
    waiting.set(reply, onReply);
    connection.publish(subject, body, { reply });
  };
}
