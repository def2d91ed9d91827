import { Injectable } from '@nestjs/common';
import { Authenticator, requireRoleFor, EndUsers, userTokenRequired } from '#mesh-state';
import { type AuthenticatedCall, type Call, extendCall } from '../call/call.js';
import type { Outcome } from '../call/outcome.js';
import type { Handler, Stage } from '../call/stage.js';

@Injectable()
export class Authenticate implements Stage<Call, AuthenticatedCall> {
  constructor(
    private readonly authenticator: Authenticator,
    private readonly endUsers: EndUsers,
  ) {}

  async handle(call: Call, next: Handler<AuthenticatedCall>): Promise<Outcome> {
    const key = await this.authenticator.identify(call.headers.authorization);
    // A call that is refused here is recorded with the user that it claims.
    const authenticated = extendCall(call, { key, user: call.headers.user });
    requireRoleFor('invoke', key);
    const found = this.endUsers.identify(key, call.headers);
    const endUser = found instanceof Promise ? await found : found;
    if (key.requires_user_token && endUser.person === undefined) throw userTokenRequired();
    return await next(extendCall(authenticated, endUser));
  }
}
