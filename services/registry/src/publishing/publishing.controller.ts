import { Controller } from '@nestjs/common';
import { Payload } from '@nestjs/microservices';
import { Acting, type Actor, mayPublishTo, Operation } from '#access';
import type { ExecutorPublishRequest, Publication } from '#protocol';
import { Internal } from '#runtime';
import { authorOf, meshAuthor } from '../admin-trail.js';
import { RegistryConfig } from '../registry.config.js';
import { PublishDto } from './publish.dto.js';
import { type Publisher, PublishingService } from './publishing.service.js';

@Controller()
export class PublishingController {
  constructor(
    private readonly publishing: PublishingService,
    private readonly config: RegistryConfig,
  ) {}

  @Operation('publish')
  publish(@Acting() actor: Actor, @Payload() request: PublishDto): Promise<Publication> {
    const publisher: Publisher = {
      ...authorOf(actor),
      mayPublishTo: (domain) => mayPublishTo(actor.key, domain),
      mayReplace: false,
    };
    return this.publishing.publish(publisher, request);
  }

  @Internal('mesh.registry.publish')
  publishForExecutor(@Payload() request: ExecutorPublishRequest): Promise<Publication> {
    const publisher: Publisher = {
      ...meshAuthor(`executor:${request.domain}`),
      mayPublishTo: (domain) => domain === request.domain,
      mayReplace: this.config.devMode,
    };
    return this.publishing.publish(publisher, request);
  }
}
