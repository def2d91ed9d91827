import { Controller } from '@nestjs/common';
import { type Actor, Operation } from '#mesh-state';
import type { AuditPage, AuditUpdate, ParsedRequest } from '#protocol';
import { TrailAccess } from './trail-access.js';
import { TrailService } from './trail.service.js';

@Controller()
export class AuditController {
  constructor(
    private readonly trail: TrailService,
    private readonly access: TrailAccess,
  ) {}

  @Operation('audit.query')
  async query({ key }: Actor, query: ParsedRequest<'audit.query'>): Promise<AuditPage> {
    return this.trail.query(query, await this.access.require(key, query));
  }

  @Operation('audit.follow')
  async follow({ key }: Actor, request: ParsedRequest<'audit.follow'>): Promise<AuditUpdate> {
    return this.trail.follow(request, await this.access.require(key, request));
  }
}
