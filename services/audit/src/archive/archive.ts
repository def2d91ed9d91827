import { Injectable } from '@nestjs/common';
import { isS3Url, Lifecycle, Outbound, S3Bucket } from '#service-kit';
import { AuditConfig } from '../audit.config.js';
import { FolderStore } from './folder-store.js';
import type { ArchiveStore } from './store.js';

@Injectable()
export class Archive {
  /** Undefined if the mesh has no archive. */
  readonly store?: ArchiveStore;

  constructor(config: AuditConfig, outbound: Outbound, { stopping }: Lifecycle) {
    const location = config.auditArchive;
    if (location === undefined) return;
    this.store = isS3Url(location)
      ? new S3Bucket(location, config, { service: 'audit', outbound, signal: () => stopping })
      : new FolderStore(location);
  }
}
