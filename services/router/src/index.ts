import { Module } from '@nestjs/common';
import { AccessModule, AuditLogModule, MeshKeyModule, NoticesModule } from '#mesh-state';
import type { ServiceDefinition } from '#service-kit';
import { AttachmentsModule } from './attachments/attachments.module.js';
import { AuthModule } from './auth/auth.module.js';
import { DiscoveryModule } from './discovery/discovery.module.js';
import { DraftsModule } from './drafts/drafts.module.js';
import { HeapGrowth } from './heap-growth.js';
import { JobsModule } from './jobs/jobs.module.js';
import { PathModule } from './path/path.module.js';
import { ReplayModule } from './replay/replay.module.js';
import { RouterConfig } from './router.config.js';
import { SearchModule } from './search/search.module.js';
import { StatusModule } from './status/status.module.js';

@Module({
  imports: [
    AccessModule,
    AuditLogModule,
    NoticesModule,
    MeshKeyModule,
    AttachmentsModule,
    AuthModule,
    PathModule,
    JobsModule,
    DiscoveryModule,
    SearchModule,
    ReplayModule,
    DraftsModule,
    StatusModule,
  ],
  providers: [HeapGrowth],
})
class RouterModule {}

export const router: ServiceDefinition = {
  name: 'router',
  config: RouterConfig,
  module: RouterModule,
};
