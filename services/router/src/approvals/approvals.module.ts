import { Module } from '@nestjs/common';
import { RunsModule } from '../runs/runs.module.js';
import { StorageModule } from '../storage/storage.module.js';
import { ApprovalCheck } from './approval-check.js';
import { ApprovalDecisions } from './approval-decisions.js';
import { ApprovalRequests } from './approval-requests.js';
import { ApprovalStore } from './approval-store.js';
import { ApprovalsController } from './approvals.controller.js';
import { ConfirmationLinks } from './confirmation-links.js';
import { ConfirmationsController } from './confirmations.controller.js';

@Module({
  imports: [RunsModule, StorageModule],
  controllers: [ApprovalsController, ConfirmationsController],
  providers: [ApprovalStore, ApprovalRequests, ApprovalDecisions, ConfirmationLinks, ApprovalCheck],
  exports: [ApprovalCheck],
})
export class ApprovalsModule {}
