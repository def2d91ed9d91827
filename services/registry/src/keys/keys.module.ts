import { Module } from '@nestjs/common';
import { OAuthModule } from '../oauth/oauth.module.js';
import { KeysController } from './keys.controller.js';

@Module({ imports: [OAuthModule], controllers: [KeysController] })
export class KeysModule {}
