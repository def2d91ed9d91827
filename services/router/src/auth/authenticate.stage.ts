import { Injectable } from '@nestjs/common';
import { Authenticator, requireRoleFor } from '#mesh-state';
import { type AuthenticatedCall, type Call, extendCall } from '../call/call.js';
import type { Outcome } from '../call/outcome.js';
import type { Handler, Stage } from '../call/stage.js';

@Injectable()
export class Authenticate implements Stage<Call, AuthenticatedCall> {
  constructor(private readonly authenticator: Authenticator) {}

  async handle(call: Call, next: Handler<AuthenticatedCall>): Promise<Outcome> {
    const key = await this.authenticator.identify(call.headers.authorization);
    const authenticated = extendCall(call, { key, user: call.headers.user });
    requireRoleFor('invoke', key);
    return await next(authenticated);
  }
}
