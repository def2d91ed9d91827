import { Module } from '@nestjs/common';
import { SkillsModule } from '../skills/skills.module.js';
import { CatalogFingerprints } from './catalog-fingerprints.js';
import { DiscoveryController } from './discovery.controller.js';
import { InspectionController } from './inspection.controller.js';

@Module({
  imports: [SkillsModule],
  controllers: [DiscoveryController, InspectionController],
  providers: [CatalogFingerprints],
})
export class DiscoveryModule {}
