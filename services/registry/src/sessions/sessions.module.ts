import { Module } from '@nestjs/common';
import { IdentityProvider } from './identity-provider.js';
import { PeopleController } from './people.controller.js';
import { SessionsController } from './sessions.controller.js';
import { SignInPolicy } from './sign-in-policy.js';

@Module({
  controllers: [SessionsController, PeopleController],
  providers: [IdentityProvider, SignInPolicy],
  exports: [SignInPolicy],
})
export class SessionsModule {}
