import { Module } from '@nestjs/common';
import { ReleasesModule } from '../releases/releases.module.js';
import { CanaryAnalysis } from './canary-analysis.js';
import { OrphanWatch } from './orphan-watch.js';
import { RolloutLoop } from './rollout-loop.js';
import { RolloutTransitions } from './rollout-transitions.js';
import { RolloutController } from './rollout.controller.js';

@Module({
  imports: [ReleasesModule],
  controllers: [RolloutController],
  providers: [RolloutTransitions, CanaryAnalysis, RolloutLoop, OrphanWatch],
})
export class RolloutModule {}
