import 'reflect-metadata';

export { BackgroundLoops } from './background-loops.js';
export { Broker } from './broker.js';
export { coalesce } from './coalesce.js';
export { Config, ConfigError, type Environment, refuseSettings, variableFor } from './config.js';
export { DEFAULT_STORE_BYTES, ServiceConfig, storeLimit } from './service.config.js';
export {
  flag,
  httpUrl,
  isLoopbackUrl,
  isSameSite,
  isSecureUrl,
  listOf,
  matching,
  oneOf,
  wholeNumber,
} from './setting-types.js';
export { type HandlerDecorator, Internal, Serves } from './handlers.js';
export {
  addressFault,
  allows,
  type Destination,
  destinationOf,
  type HostRule,
  hostRulesIn,
  parseDestination,
  parseHostRule,
  withoutBrackets,
} from './outbound/hosts.js';
export { PublicFetcher } from './outbound/public-fetcher.js';
export { limitHeapGrowth, limitHeapGrowthForChunk } from './heap-growth.js';
export { Lifecycle } from './lifecycle.js';
export { Logger } from './logger.js';
export { Metrics } from './metrics.js';
export { NatsTransport } from './nats-transport.js';
export { OutboundConfig } from './outbound/config.js';
export { Outbound } from './outbound/outbound.js';
export { dispatcherOptions, proxySettings } from './outbound/proxy.js';
export { trustAlso } from './outbound/trust.js';
export { checkRequest, readRequest } from './read-request.js';
export { S3Bucket } from './s3/bucket.js';
export { isS3Url, S3_LOCATION, S3_SETTINGS, s3Problems } from './s3/settings.js';
export { RequestContext } from './request-context.js';
export {
  ENVIRONMENT,
  type RunningService,
  type ServiceDefinition,
  startService,
} from './service.js';
export { isOutOfRoom, isWriteConflict, type OutgoingMessage, Storage } from './storage.js';
export {
  limitVariableOf,
  partitionCountOf,
  roomForNewEntries,
  storeIsFull,
  type StoreUsage,
  streamsOf,
  usageIn,
  usageOf,
  usageOfAll,
} from './stores.js';
export { pause, within } from './time.js';
export { newId } from './new-id.js';
export { sha256 } from './hash.js';
export { NewerFormatError, storedFormat } from './stored-format.js';
export { pageOf } from './page.js';
export { Tracing } from './tracing/tracing.js';
