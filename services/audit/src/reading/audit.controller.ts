import { Controller } from '@nestjs/common';
import { Payload } from '@nestjs/microservices';
import { Acting, type Actor, Operation } from '#access';
import type { AuditPage, AuditUpdate, Receipt } from '#protocol';
import { ReceiptsService } from './receipts.service.js';
import { AuditFollowDto, AuditQueryDto, ReceiptDto } from './requests.js';
import { TrailService } from './trail.service.js';

@Controller()
export class AuditController {
  constructor(
    private readonly trail: TrailService,
    private readonly receipts: ReceiptsService,
  ) {}

  @Operation('audit.query')
  query(@Payload() query: AuditQueryDto): Promise<AuditPage> {
    return this.trail.query(query);
  }

  @Operation('audit.follow')
  follow(@Payload() request: AuditFollowDto): Promise<AuditUpdate> {
    return this.trail.follow(request);
  }

  @Operation('receipt')
  receipt(@Payload() request: ReceiptDto, @Acting() actor: Actor): Promise<Receipt> {
    return this.receipts.receipt(request.request_id, actor.key);
  }
}
