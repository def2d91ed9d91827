import { Module } from '@nestjs/common';
import { SessionsModule } from '../sessions/sessions.module.js';
import { OAuthController } from './oauth.controller.js';
import { SignInsController } from './sign-ins.controller.js';
import { SignIns } from './sign-ins.service.js';

@Module({
  imports: [SessionsModule],
  controllers: [OAuthController, SignInsController],
  providers: [SignIns],
  exports: [SignIns],
})
export class OAuthModule {}
