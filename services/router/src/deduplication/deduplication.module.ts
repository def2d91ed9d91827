import { Module } from '@nestjs/common';
import { ApprovalsModule } from '../approvals/approvals.module.js';
import { CancellationModule } from '../cancellation/cancellation.module.js';
import { IdempotencyModule } from '../idempotency/idempotency.module.js';
import { StorageModule } from '../storage/storage.module.js';
import { AcknowledgementsController } from './acknowledgements.controller.js';
import { WriteHistories } from './write-histories.js';
import { WriteMatcher } from './write-matcher.js';

@Module({
  imports: [ApprovalsModule, CancellationModule, IdempotencyModule, StorageModule],
  controllers: [AcknowledgementsController],
  providers: [WriteHistories, WriteMatcher],
  exports: [WriteHistories, WriteMatcher],
})
export class DeduplicationModule {}
