import { Injectable } from '@nestjs/common';
import { Authenticator, Catalog, requirePermissionsFor } from '#mesh-state';
import { HEADERS } from '#protocol';
import { isWrite, type ResolvedCall, type ValidCall } from '../call/call.js';
import { type Failed, type Outcome, refusal } from '../call/outcome.js';
import type { Handler, Stage } from '../call/stage.js';

@Injectable()
export class Authorize implements Stage<ResolvedCall> {
  constructor(private readonly catalog: Catalog) {}

  handle(call: ResolvedCall, next: Handler<ResolvedCall>): Outcome | Promise<Outcome> {
    const { contract } = call.skill;
    requirePermissionsFor(contract, call.key);
    const disabled = refusalIfDisabled(this.catalog, contract.name);
    if (disabled) return disabled;
    if (contract.requires_user && call.user === undefined) {
      return refusal(
        'FORBIDDEN',
        `${contract.name} acts for an end user. The agent's host must name that user in the ` +
          `${HEADERS.user} header.`,
        { reason: { kind: 'user_required' } },
      );
    }
    if (isWrite(call) && call.parent?.role === 'guard') {
      return refusal('FORBIDDEN', 'A guard must be a read.');
    }
    if (isWrite(call) && call.parent && !isWrite(call.parent.call)) {
      return refusal('FORBIDDEN', `A read cannot call ${contract.name}, which writes.`);
    }
    if (isWrite(call) && !this.catalog.isCurrent) {
      return refusal(
        'UNAVAILABLE',
        'This router cannot confirm that its keys and contracts are current, so it runs no ' +
          'writes. Try again shortly.',
      );
    }
    return next(call);
  }
}

/**
 * A stalled router may read a call before a catalog update that arrived with it. Once a write has
 * been to the broker for its claim, that update has been applied, so the write is checked again.
 */
@Injectable()
export class ReauthorizeWrite implements Stage<ValidCall> {
  constructor(
    private readonly catalog: Catalog,
    private readonly authenticator: Authenticator,
  ) {}

  handle(call: ValidCall, next: Handler<ValidCall>): Outcome | Promise<Outcome> {
    if (!isWrite(call)) return next(call);
    // A pipeline that has begun is not left half done because its caller's key has ended.
    if (!call.parent && !this.authenticator.isStillActive(call.key)) {
      return refusal('UNAUTHENTICATED', 'This key has just ended. Ask an operator for a new one.');
    }
    return refusalIfDisabled(this.catalog, call.skill.contract.name) ?? next(call);
  }
}

export function refusalIfDisabled(catalog: Catalog, name: string): Failed | undefined {
  const disabled = catalog.release(name)?.disabled;
  if (!disabled) return undefined;
  const why = disabled.reason ? ` (${disabled.reason})` : '';
  return refusal('SKILL_DISABLED', `${name} is disabled${why}. Only an operator can enable it.`);
}
