import { Global, Module } from '@nestjs/common';
import { Broker, ENVIRONMENT, type Environment, Storage } from '#service-kit';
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
import { Uploads } from './uploads.js';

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
      inject: [Storage, Broker],
      useFactory: (storage: Storage, broker: Broker) => new BrokerChunks(storage, broker),
    },
  ],
  exports: exported,
})
export class AttachmentsModule {}
