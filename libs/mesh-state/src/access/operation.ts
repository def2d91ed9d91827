import {
  applyDecorators,
  type CanActivate,
  type ExecutionContext,
  Injectable,
  UseGuards,
} from '@nestjs/common';
import { Reflector } from '@nestjs/core';
import {
  type ControlOperation,
  type KeyInfo,
  type OutputOf,
  type ParsedRequest,
  subjectOf,
  type EndUser,
} from '#protocol';
import { type Declaration, OPERATIONS } from '#protocol/operations';
import { type HandlerDecorator, readRequest, type RequestContext, Serves } from '#service-kit';
import { type Author } from '../events/admin-trail.js';
import { EndUsers } from '../people/end-users.js';
import { Authenticator, requireRoleFor } from './authenticator.js';

/** Who is asking, for whom, and under which request id. */
export interface Actor extends Author, EndUser {
  key: KeyInfo;
}

const ServesOperation = Reflector.createDecorator<ControlOperation>();
const actors = new WeakMap<RequestContext, Actor>();

@Injectable()
class KeyGuard implements CanActivate {
  constructor(
    private readonly authenticator: Authenticator,
    private readonly endUsers: EndUsers,
    private readonly reflector: Reflector,
  ) {}

  async canActivate(execution: ExecutionContext): Promise<boolean> {
    const context = execution.switchToRpc().getContext<RequestContext>();
    const key = await this.authenticator.identify(context.headers.authorization);
    requireRoleFor(this.reflector.get(ServesOperation, execution.getHandler()), key);
    const { requestId, headers } = context;
    const endUser = await this.endUsers.identify(key, headers);
    actors.set(context, { key, caller: key.caller, requestId, ...endUser });
    return true;
  }
}

type ActorOf<Name extends ControlOperation> = (typeof OPERATIONS)[Name] extends { keyless: true }
  ? Pick<Actor, 'requestId'>
  : Actor;

/**
 * Makes a controller's method the handler of a public operation. The key, its role and the request
 * are checked against the declaration first, and the compiler checks the method's types against it.
 *
 * @example
 * ```ts
 * @Operation('keys.revoke')
 * revoke(actor: Actor, { key }: ParsedRequest<'keys.revoke'>): Promise<OutputOf<'keys.revoke'>>
 * ```
 */
export function Operation<Name extends ControlOperation>(
  name: Name,
): HandlerDecorator<
  [actor: ActorOf<Name>, request: ParsedRequest<Name>, context: RequestContext],
  OutputOf<Name>
> {
  const { keyless, request }: Declaration = OPERATIONS[name];
  const serves = Serves(subjectOf(name), [
    (context) => (keyless ? { requestId: context.requestId } : actors.get(context)),
    ({ body }) => (request ? readRequest(body, request) : {}),
    (context) => context,
  ]);
  return keyless ? serves : applyDecorators(serves, ServesOperation(name), UseGuards(KeyGuard));
}
