import { Module } from '@nestjs/common';
import { PublishingModule } from '../publishing/publishing.module.js';
import { PublishController } from './publish.controller.js';
import { ReviewsController } from './reviews.controller.js';

@Module({ imports: [PublishingModule], controllers: [PublishController, ReviewsController] })
export class ReviewsModule {}
