import { Module } from '@nestjs/common';
import { ApprovalsModule } from '../approvals/approvals.module.js';
import { DeduplicationModule } from '../deduplication/deduplication.module.js';
import { IdempotencyModule } from '../idempotency/idempotency.module.js';
import { PathModule } from '../path/path.module.js';
import { RecordingModule } from '../recording/recording.module.js';
import { RunsModule } from '../runs/runs.module.js';
import { SkillsModule } from '../skills/skills.module.js';
import { JobClaims } from './job-claims.js';
import { JobDriver } from './job-driver.js';
import { JobEnding } from './job-ending.js';
import { JobLists } from './job-lists.js';
import { JobMetrics } from './job-metrics.js';
import { JobScanner } from './job-scanner.js';
import { JobsController } from './jobs.controller.js';
import { Lanes } from './lanes.js';

@Module({
  imports: [
    ApprovalsModule,
    DeduplicationModule,
    IdempotencyModule,
    PathModule,
    RecordingModule,
    RunsModule,
    SkillsModule,
  ],
  controllers: [JobsController],
  providers: [JobClaims, JobDriver, JobEnding, JobLists, JobMetrics, JobScanner, Lanes],
})
export class JobsModule {}
