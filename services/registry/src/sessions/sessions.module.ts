import { Module } from '@nestjs/common';
import { IdentityProvider } from './identity-provider.js';
import { SessionsController } from './sessions.controller.js';

@Module({ controllers: [SessionsController], providers: [IdentityProvider] })
export class SessionsModule {}
