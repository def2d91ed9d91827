import { Controller } from '@nestjs/common';
import { meshAuthor } from '#mesh-state';
import type { DeployedLine, ExecutorPublishRequest, Publication } from '#protocol';
import { Internal } from '#service-kit';
import { RegistryConfig } from '../registry.config.js';
import { FolderSyncService } from './folder-sync.service.js';
import type { Publisher } from './publisher.js';
import { PublishingService } from './publishing.service.js';

/** Serves executors. The public `publish` is in `PublishController`, since it may need a review. */
@Controller()
export class PublishingController {
  constructor(
    private readonly publishing: PublishingService,
    private readonly folders: FolderSyncService,
    private readonly config: RegistryConfig,
  ) {}

  @Internal('mesh.registry.publish')
  publishForExecutor(request: ExecutorPublishRequest, own: string): Promise<Publication> {
    const publisher: Publisher = {
      ...meshAuthor(`executor:${own}`),
      mayPublishTo: (domain) => domain === own,
      maySee: ({ domain, permissions, internal }) =>
        domain === own || (permissions.length === 0 && !internal),
      folder: { beside: request.beside, isEditable: this.config.devMode },
    };
    return this.publishing.publish(publisher, request);
  }

  @Internal('mesh.registry.would_displace')
  wouldDisplace(carried: DeployedLine): Promise<boolean> {
    return this.folders.wouldDisplace(carried);
  }
}
