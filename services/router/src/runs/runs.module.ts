import { Module } from '@nestjs/common';
import { StorageModule } from '../storage/storage.module.js';
import { JobCalls } from './job-calls.js';
import { JobChanges } from './job-changes.js';
import { JobQueue } from './job-queue.js';
import { JobReplies } from './job-replies.js';
import { JobRules } from './job-rules.js';
import { Jobs } from './jobs.js';
import { RunStore } from './run-store.js';

const providers = [JobCalls, JobChanges, JobQueue, JobReplies, JobRules, Jobs, RunStore];

@Module({ imports: [StorageModule], providers, exports: providers })
export class RunsModule {}
