import { Injectable, type OnModuleInit } from '@nestjs/common';
import { growAuditStream } from '#events';
import { ServiceConfig, Storage } from '#runtime';

/** Here and not in the audit service, as more room is needed most while that one cannot start. */
@Injectable()
export class AuditStreamSize implements OnModuleInit {
  constructor(
    private readonly storage: Storage,
    private readonly config: ServiceConfig,
  ) {}

  onModuleInit(): Promise<void> {
    return growAuditStream(this.storage, this.config);
  }
}
