import { Module } from '@nestjs/common';
import {
  AccessModule,
  AuditStreamMetrics,
  MeshKey,
  MeshKeyConfig,
  MeshKeyModule,
  NoticesModule,
} from '#mesh-state';
import {
  ConfigError,
  ENVIRONMENT,
  type Environment,
  Logger,
  type ServiceDefinition,
} from '#service-kit';
import { Archive } from './archive/archive.js';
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
import { Keyring } from './sealing/keyring.js';
import { openKeyring } from './sealing/open-keyring.js';
import { CountMaintenance } from './statistics/count-maintenance.js';
import { StatisticsController } from './statistics/statistics.controller.js';
import { Backlog } from './stream/backlog.js';
import { WorkQueue } from './stream/work-queue.js';

const NO_MESH_KEY =
  "The audit service encrypts the trail, and needs the mesh's key. Set SKILLBUS_MESH_KEY to the " +
  'one that the routers and the registry have. If they have none, make one with "openssl rand ' +
  '-hex 32", give it to all three, and keep a copy: without it the trail cannot be read.';

@Module({
  imports: [AccessModule, MeshKeyModule, NoticesModule],
  controllers: [AuditController, ReceiptsController, StatisticsController, GapsController],
  providers: [
    {
      provide: Database,
      // With no key or the wrong one, the database stays as it is.
      inject: [AuditConfig, Logger, MeshKey],
      useFactory(config: AuditConfig, logger: Logger, meshKey: MeshKey) {
        if (meshKey.id === undefined) throw new ConfigError(NO_MESH_KEY);
        return openDatabase(config.auditDatabase, logger);
      },
    },
    {
      provide: Keyring,
      inject: [Database, MeshKey, Archive, ENVIRONMENT],
      useFactory: ({ writes }: Database, meshKey: MeshKey, { store }: Archive, env: Environment) =>
        openKeyring(
          { database: writes, meshKey, store },
          new MeshKeyConfig(env).abandonedMeshKeyId,
        ),
    },
    Archive,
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
