import { Module } from '@nestjs/common';
import { ApprovalsModule } from '../approvals/approvals.module.js';
import { IdempotencyModule } from '../idempotency/idempotency.module.js';
import { RunsModule } from '../runs/runs.module.js';
import { SkillsModule } from '../skills/skills.module.js';
import { JobSteps } from './job-steps.js';
import { StepClaims } from './step-claims.js';
import { Workflows } from './workflows.js';

@Module({
  imports: [ApprovalsModule, IdempotencyModule, RunsModule, SkillsModule],
  providers: [JobSteps, StepClaims, Workflows],
  exports: [JobSteps, Workflows],
})
export class PipelinesModule {}
