export { PERSISTENT_CONNECTION, serversAt } from './connection-options.js';
export {
  type Delivery,
  HEARTBEAT_HEADER,
  HEARTBEAT_INTERVAL_MS,
  Requester,
  type SendOptions,
} from './requester.js';
