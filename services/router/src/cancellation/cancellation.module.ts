import { Module } from '@nestjs/common';
import { RunsModule } from '../runs/runs.module.js';
import { CancellationController } from './cancellation.controller.js';
import { CancelledCalls } from './cancelled-calls.js';

@Module({
  imports: [RunsModule],
  controllers: [CancellationController],
  providers: [CancelledCalls],
  exports: [CancelledCalls],
})
export class CancellationModule {}
