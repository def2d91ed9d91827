import { Module } from '@nestjs/common';
import { GuardsController } from './guards.controller.js';

@Module({ controllers: [GuardsController] })
export class GuardsModule {}
