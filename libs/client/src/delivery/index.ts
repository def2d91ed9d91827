export { NatsChannel } from './nats-channel.js';
export { patiently } from './patiently.js';
export * from './portable.js';
