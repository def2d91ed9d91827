import { Module } from '@nestjs/common';
import { Authenticator } from '#access';
import { Catalog } from '#catalog';
import { AuditLog } from '#events';
import type { ServiceDefinition } from '#runtime';
import { AdminTrail } from './admin-trail.js';
import { CatalogStore } from './catalog-store.js';
import { KeysController } from './keys/keys.controller.js';
import { KeysService } from './keys/keys.service.js';
import { PublishingController } from './publishing/publishing.controller.js';
import { PublishingService } from './publishing/publishing.service.js';
import { RegistryConfig } from './registry.config.js';

@Module({
  controllers: [KeysController, PublishingController],
  providers: [
    Catalog,
    Authenticator,
    AuditLog,
    AdminTrail,
    CatalogStore,
    KeysService,
    PublishingService,
  ],
})
class RegistryModule {}

export const registry: ServiceDefinition = {
  name: 'registry',
  config: RegistryConfig,
  module: RegistryModule,
};
