import { Module } from '@nestjs/common';
import { RunsModule } from '../runs/runs.module.js';
import { StorageModule } from '../storage/storage.module.js';
import { ApprovalCheck } from './approval-check.js';
import { ApprovalRequests } from './approval-requests.js';
import { ApprovalStore } from './approval-store.js';
import { ApprovalsController } from './approvals.controller.js';

@Module({
  imports: [RunsModule, StorageModule],
  controllers: [ApprovalsController],
  providers: [ApprovalStore, ApprovalRequests, ApprovalCheck],
  exports: [ApprovalCheck],
})
export class ApprovalsModule {}
