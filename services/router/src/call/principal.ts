import { type EndUser, userScopeOf } from '#protocol';

/** The caller and end user of a call. A caller can name any user, so limits apply to both. */
export interface Principal {
  /** The caller's id, which all of its keys share. */
  caller: string;
  /** From `userScopeOf`. */
  user?: string;
}

export function principalOf(call: EndUser & { key: { caller: { id: string } } }): Principal {
  return { caller: call.key.caller.id, user: userScopeOf(call) };
}
