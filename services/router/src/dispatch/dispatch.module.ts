import { Module } from '@nestjs/common';
import { IdempotencyModule } from '../idempotency/idempotency.module.js';
import { SkillsModule } from '../skills/skills.module.js';
import { Dispatcher } from './dispatcher.js';
import { LateResultsController } from './late-results.controller.js';
import { StoredResults } from './stored-results.js';

@Module({
  imports: [IdempotencyModule, SkillsModule],
  controllers: [LateResultsController],
  providers: [Dispatcher, StoredResults],
  exports: [Dispatcher],
})
export class DispatchModule {}
