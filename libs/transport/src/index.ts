export { type Body, joinBodies, packReplies } from './batch-format.js';
export { type BatchedDelivery, Batcher } from './batcher.js';
export type { Incoming } from './incoming.js';
export { PERSISTENT_CONNECTION, serversAt } from './connection-options.js';
export { type Delivery, Requester } from './requester.js';
export { type RequestHandler, Responder } from './responder.js';
