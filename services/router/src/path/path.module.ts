import { Module } from '@nestjs/common';
import { ApprovalsModule } from '../approvals/approvals.module.js';
import type { Stage } from '../call/stage.js';
import { CancellationModule } from '../cancellation/cancellation.module.js';
import { ConnectionsModule } from '../connections/connections.module.js';
import { DeduplicationModule } from '../deduplication/deduplication.module.js';
import { DispatchModule } from '../dispatch/dispatch.module.js';
import { Dispatcher } from '../dispatch/dispatcher.js';
import { IdempotencyModule } from '../idempotency/idempotency.module.js';
import { PeersModule } from '../peers/peers.module.js';
import { PipelinesModule } from '../pipelines/pipelines.module.js';
import { RecordingModule } from '../recording/recording.module.js';
import { ResilienceModule } from '../resilience/resilience.module.js';
import { RunsModule } from '../runs/runs.module.js';
import { SkillsModule } from '../skills/skills.module.js';
import { CallPath } from './call-path.js';
import { InvokeController } from './invoke.controller.js';
import { STAGES } from './stages.js';

/** Provides every stage in the list. A stage can inject whatever these modules export. */
@Module({
  imports: [
    ApprovalsModule,
    CancellationModule,
    ConnectionsModule,
    DeduplicationModule,
    DispatchModule,
    IdempotencyModule,
    PeersModule,
    PipelinesModule,
    RecordingModule,
    ResilienceModule,
    RunsModule,
    SkillsModule,
  ],
  controllers: [InvokeController],
  providers: [
    ...STAGES.classes,
    {
      provide: CallPath,
      inject: [Dispatcher, ...STAGES.classes],
      useFactory: (dispatcher: Dispatcher, ...stages: Stage<unknown>[]) =>
        new CallPath(dispatcher, stages),
    },
  ],
  exports: [CallPath],
})
export class PathModule {}
