import { isS3Url, type Outbound, S3Bucket } from '#service-kit';
import type { AuditConfig } from '../audit.config.js';
import { FolderStore } from './folder-store.js';
import type { ArchiveStore } from './store.js';

export function openStore(
  config: AuditConfig,
  outbound: Outbound,
  stopping: AbortSignal,
): ArchiveStore | undefined {
  const location = config.auditArchive;
  if (location === undefined) return undefined;
  if (!isS3Url(location)) return new FolderStore(location);
  return new S3Bucket(location, config, { service: 'audit', outbound, signal: () => stopping });
}
