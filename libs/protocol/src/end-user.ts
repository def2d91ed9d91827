/** Whom a request is for. */
export interface EndUser {
  /** As skills and the audit trail name them. Without `person`, it is only the caller's claim. */
  user?: string;
  /**
   * Set if the identity provider vouched for the user. It is their id in the mesh, which outlasts a
   * change of name, and is also their caller id when they sign in.
   */
  person?: string;
}

/**
 * The identity under which an end user's things are kept, within their caller's. No claim can equal
 * a person's, since a header has no control characters.
 */
export function userScopeOf({ user, person }: EndUser): string | undefined {
  return person === undefined ? user : `\t${person}`;
}

/**
 * Whether a request may have what its caller did for `owner`. A request that names no user may have
 * that of every claimed user, since it could claim to be any of them.
 */
export function mayActFor(request: EndUser, owner: EndUser): boolean {
  if (request.user === undefined) return owner.person === undefined;
  return userScopeOf(request) === userScopeOf(owner);
}
