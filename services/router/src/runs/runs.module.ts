import { Module } from '@nestjs/common';
import { StorageModule } from '../storage/storage.module.js';
import { JobCalls } from './job-calls.js';
import { JobChanges } from './job-changes.js';
import { JobNotices } from './job-notices.js';
import { JobQueue } from './job-queue.js';
import { JobReplies } from './job-replies.js';
import { JobRules } from './job-rules.js';
import { JobTimers } from './job-timers.js';
import { Jobs } from './jobs.js';
import { RunStore } from './run-store.js';

const providers = [
  JobCalls,
  JobChanges,
  JobNotices,
  JobQueue,
  JobReplies,
  JobRules,
  JobTimers,
  Jobs,
  RunStore,
];

@Module({ imports: [StorageModule], providers, exports: providers })
export class RunsModule {}
