import { Controller } from '@nestjs/common';
import type { JsonObject } from '#json';
import { type Actor, Operation } from '#mesh-state';
import {
  type AttachmentOperation,
  findHeaderProblem,
  type GrantedAttachmentRequest,
  type OutputOf,
  type ParsedRequest,
  SkillbusError,
} from '#protocol';
import { OPERATIONS } from '#protocol/operations';
import { checkRequest, Internal, type RequestContext } from '#service-kit';
import { principalOf } from '../call/principal.js';
import { type Access, Grants } from './access.js';
import { Downloads } from './downloads.js';
import { Removals } from './removals.js';
import { Uploads } from './uploads.js';

type Handlers = {
  [Name in AttachmentOperation]: (
    access: Access,
    request: ParsedRequest<Name>,
  ) => Promise<OutputOf<Name>>;
};

@Controller()
export class AttachmentsController {
  private readonly handlers: Handlers;

  constructor(
    uploads: Uploads,
    downloads: Downloads,
    removals: Removals,
    private readonly grants: Grants,
  ) {
    this.handlers = {
      'attachments.create': uploads.create.bind(uploads),
      'attachments.write': uploads.write.bind(uploads),
      'attachments.finish': uploads.finish.bind(uploads),
      'attachments.get': downloads.get.bind(downloads),
      'attachments.read': downloads.read.bind(downloads),
      'attachments.delete': removals.delete.bind(removals),
    };
  }

  @Operation('attachments.create')
  create(
    actor: Actor,
    request: ParsedRequest<'attachments.create'>,
    context: RequestContext,
  ): Promise<OutputOf<'attachments.create'>> {
    return this.handlers['attachments.create'](accessOf(actor, context), request);
  }

  @Operation('attachments.write')
  write(
    actor: Actor,
    request: ParsedRequest<'attachments.write'>,
    context: RequestContext,
  ): Promise<OutputOf<'attachments.write'>> {
    return this.handlers['attachments.write'](accessOf(actor, context), request);
  }

  @Operation('attachments.finish')
  finish(
    actor: Actor,
    request: ParsedRequest<'attachments.finish'>,
    context: RequestContext,
  ): Promise<OutputOf<'attachments.finish'>> {
    return this.handlers['attachments.finish'](accessOf(actor, context), request);
  }

  @Operation('attachments.get')
  get(
    actor: Actor,
    request: ParsedRequest<'attachments.get'>,
    context: RequestContext,
  ): Promise<OutputOf<'attachments.get'>> {
    return this.handlers['attachments.get'](accessOf(actor, context), request);
  }

  @Operation('attachments.read')
  read(
    actor: Actor,
    request: ParsedRequest<'attachments.read'>,
    context: RequestContext,
  ): Promise<OutputOf<'attachments.read'>> {
    return this.handlers['attachments.read'](accessOf(actor, context), request);
  }

  @Operation('attachments.delete')
  delete(
    actor: Actor,
    request: ParsedRequest<'attachments.delete'>,
    context: RequestContext,
  ): Promise<OutputOf<'attachments.delete'>> {
    return this.handlers['attachments.delete'](accessOf(actor, context), request);
  }

  /** The same operations, for an executor. Its handler may have written the request. */
  @Internal('mesh.attachments')
  forCall(
    { grant, operation, request }: GrantedAttachmentRequest,
    domain: string,
  ): Promise<unknown> {
    const access = this.grants.verify(grant, domain);
    const checked = checkRequest(request as JsonObject, OPERATIONS[operation].request ?? {});
    return this.handlers[operation](access, checked as never);
  }
}

function accessOf(actor: Actor, { headers }: RequestContext): Access {
  const fault = findHeaderProblem(headers);
  if (fault) throw SkillbusError.of('BAD_REQUEST', fault);
  return principalOf(actor);
}
