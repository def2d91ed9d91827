export type { Channel, Exchange, Outgoing } from './channel.js';
export { deliver, type DeliveryPolicy } from './deliver.js';
export { HttpChannel } from './http-channel.js';
export { localFailure } from './local-failure.js';
export { NatsChannel } from './nats-channel.js';
