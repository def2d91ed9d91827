import { Module } from '@nestjs/common';
import { Embeddings } from './embeddings.js';
import { GapRecorder } from './gap-recorder.js';
import { SearchController } from './search.controller.js';

import { SearchableSkills } from './searchable-skills.js';

@Module({
  controllers: [SearchController],
  providers: [Embeddings, SearchableSkills, GapRecorder],
})
export class SearchModule {}
