import { Module } from '@nestjs/common';
import { AccessModule, AuditLogModule, MeshKeyModule, NoticesModule } from '#mesh-state';
import type { ServiceDefinition } from '#service-kit';
import { BackupModule } from './backup/backup.module.js';
import { ConnectionsModule } from './connections/connections.module.js';
import { DraftsModule } from './drafts/drafts.module.js';
import { GuardsModule } from './guards/guards.module.js';
import { KeysModule } from './keys/keys.module.js';
import { LifecycleModule } from './lifecycle/lifecycle.module.js';
import { OAuthModule } from './oauth/oauth.module.js';
import { PublishingModule } from './publishing/publishing.module.js';
import { RegistryConfig } from './registry.config.js';
import { ReviewsModule } from './reviews/reviews.module.js';
import { RolloutModule } from './rollout/rollout.module.js';
import { RulesModule } from './rules/rules.module.js';
import { SessionsModule } from './sessions/sessions.module.js';
import { StorageModule } from './storage/storage.module.js';

export { FolderSyncService } from './publishing/folder-sync.service.js';
export { CatalogStore } from './storage/catalog-store.js';

@Module({
  imports: [
    AccessModule,
    AuditLogModule,
    NoticesModule,
    MeshKeyModule,
    StorageModule,
    PublishingModule,
    ReviewsModule,
    DraftsModule,
    RolloutModule,
    LifecycleModule,
    KeysModule,
    SessionsModule,
    OAuthModule,
    GuardsModule,
    ConnectionsModule,
    RulesModule,
    BackupModule,
  ],
})
class RegistryModule {}

export const registry: ServiceDefinition = {
  name: 'registry',
  config: RegistryConfig,
  module: RegistryModule,
};
