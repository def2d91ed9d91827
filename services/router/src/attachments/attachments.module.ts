import { Global, Module } from '@nestjs/common';
import { Broker, ENVIRONMENT, type Environment, Outbound, S3Bucket, Storage } from '#service-kit';
import { Grants } from './access.js';
import { AttachmentConfig } from './attachment.config.js';
import { AttachmentsController } from './attachments.controller.js';
import { CallAttachments } from './call-attachments.js';
import { Downloads } from './downloads.js';
import { OutputAttachments } from './output-attachments.js';
import { Removals } from './removals.js';
import { BrokerChunks } from './store/broker-chunks.js';
import { ChunkStore } from './store/chunk-store.js';
import { Contents } from './store/contents.js';
import { Records } from './store/records.js';
import { S3Chunks } from './store/s3-chunks.js';
import { Uploads } from './uploads.js';

const S3_TIMEOUT_MS = 30_000;

const exported = [CallAttachments, OutputAttachments, Grants];

/** Global, as every place that accepts an output must check its attachments. */
@Global()
@Module({
  controllers: [AttachmentsController],
  providers: [
    ...exported,
    Uploads,
    Downloads,
    Removals,
    Records,
    Contents,
    {
      provide: AttachmentConfig,
      inject: [ENVIRONMENT],
      useFactory: (env: Environment) => new AttachmentConfig(env),
    },
    {
      provide: ChunkStore,
      inject: [AttachmentConfig, Storage, Broker, Outbound],
      useFactory: openChunkStore,
    },
  ],
  exports: exported,
})
export class AttachmentsModule {}

function openChunkStore(
  config: AttachmentConfig,
  storage: Storage,
  broker: Broker,
  outbound: Outbound,
): ChunkStore {
  if (config.attachmentStore === undefined) return new BrokerChunks(storage, broker);
  const signal = (): AbortSignal => AbortSignal.timeout(S3_TIMEOUT_MS);
  return new S3Chunks(
    new S3Bucket(config.attachmentStore, config, { service: 'router', outbound, signal }),
  );
}
