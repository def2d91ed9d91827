import { Module } from '@nestjs/common';
import { RunsModule } from '../runs/runs.module.js';
import { StorageModule } from '../storage/storage.module.js';
import { ClaimStore } from './claim-store.js';
import { ClaimedRuns } from './claimed-runs.js';

const providers = [ClaimedRuns, ClaimStore];

@Module({ imports: [RunsModule, StorageModule], providers, exports: providers })
export class IdempotencyModule {}
