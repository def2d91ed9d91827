import { Injectable } from '@nestjs/common';
import { type EndUser, HEADERS, type KeyInfo, type RequestHeaders, SkillbusError } from '#protocol';
import { UserTokens } from './user-tokens.js';

/** Says whom a request is for: the person who signed in, the one in its token, or whom it claims. */
@Injectable()
export class EndUsers {
  constructor(private readonly tokens: UserTokens) {}

  identify(key: KeyInfo, { user, userToken }: RequestHeaders): EndUser | Promise<EndUser> {
    if (key.session === 'mcp') {
      if (user === undefined && userToken === undefined) {
        return { user: key.user, person: key.caller.id };
      }
      throw SkillbusError.of(
        'FORBIDDEN',
        `A sign-in acts only for its own person. Send no ${HEADERS.user} or ${HEADERS.userToken}.`,
      );
    }
    if (userToken === undefined) {
      if (key.requires_user_token && user !== undefined) throw userTokenRequired();
      return { user };
    }
    if (user === undefined) return this.tokens.identify(userToken);
    throw SkillbusError.of(
      'BAD_REQUEST',
      `Send ${HEADERS.userToken} in place of ${HEADERS.user}, not both.`,
    );
  }
}

export function userTokenRequired(): SkillbusError {
  return SkillbusError.of(
    'FORBIDDEN',
    `This key acts only for verified users. Send the user's own token as ${HEADERS.userToken}.`,
    { reason: { kind: 'user_token_required' } },
  );
}
