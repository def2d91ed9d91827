import { Module } from '@nestjs/common';
import { StorageModule } from '../storage/storage.module.js';
import { ApprovalCheck } from './approval-check.js';
import { ApprovalRequests } from './approval-requests.js';
import { ApprovalStore } from './approval-store.js';
import { ApprovalsController } from './approvals.controller.js';

@Module({
  imports: [StorageModule],
  controllers: [ApprovalsController],
  providers: [ApprovalStore, ApprovalRequests, ApprovalCheck],
  exports: [ApprovalCheck],
})
export class ApprovalsModule {}
