import { Module } from '@nestjs/common';
import { AccessModule, AuditStreamMetrics, NoticesModule } from '#mesh-state';
import { Logger, type ServiceDefinition } from '#service-kit';
import { Archiver } from './archive/archiver.js';
import { AuditConfig } from './audit.config.js';
import { Database } from './database/database.js';
import { openDatabase } from './engines/open-database.js';
import { GapsController } from './gaps/gaps.controller.js';
import { Incidents } from './incidents/incidents.js';
import { Indexer } from './indexing/indexer.js';
import { WebhookSender } from './notices/webhook-sender.js';
import { AuditController } from './reading/audit.controller.js';
import { ReceiptsController } from './reading/receipts.controller.js';
import { TrailAccess } from './reading/trail-access.js';
import { TrailService } from './reading/trail.service.js';
import { CountMaintenance } from './statistics/count-maintenance.js';
import { StatisticsController } from './statistics/statistics.controller.js';
import { Backlog } from './stream/backlog.js';
import { WorkQueue } from './stream/work-queue.js';

@Module({
  imports: [AccessModule, NoticesModule],
  controllers: [AuditController, ReceiptsController, StatisticsController, GapsController],
  providers: [
    {
      provide: Database,
      inject: [AuditConfig, Logger],
      useFactory: (config: AuditConfig, logger: Logger) =>
        openDatabase(config.auditDatabase, logger),
    },
    WorkQueue,
    Indexer,
    Backlog,
    AuditStreamMetrics,
    Archiver,
    CountMaintenance,
    TrailService,

    TrailAccess,
    Incidents,
    WebhookSender,
  ],
})
class AuditModule {}

export const audit: ServiceDefinition = {
  name: 'audit',
  config: AuditConfig,
  module: AuditModule,
};
