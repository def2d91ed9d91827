import { Injectable } from '@nestjs/common';
import type { SkillSource } from '#contract';
import { meshError, SkillbusError } from '#protocol';
import { Broker, Lifecycle, Logger, pause } from '#runtime';
import { ExecutorConfig } from '../config.js';
import type { ShelfEntry } from './report.js';

const FIRST_DELAY_MS = 50;
const MAX_DELAY_MS = 1000;

/** Tells the registry of a skill, for as long as it takes the registry to answer. */
@Injectable()
export class Publisher {
  registryIsAway = false;

  constructor(
    private readonly broker: Broker,
    private readonly config: ExecutorConfig,
    private readonly lifecycle: Lifecycle,
    private readonly logger: Logger,
  ) {}

  async publish(source: SkillSource): Promise<Pick<ShelfEntry, 'publication' | 'refusal'>> {
    const { stopping } = this.lifecycle;
    const request = { source, domain: this.config.domain };
    for (let delay = FIRST_DELAY_MS; !stopping.aborted; delay = Math.min(2 * delay, MAX_DELAY_MS)) {
      try {
        const publication = await this.broker.ask('mesh.registry.publish', request);
        this.registryIsAway = false;
        return { publication };
      } catch (error) {
        if (!(error instanceof SkillbusError)) {
          return { refusal: meshError('BAD_REQUEST', `It cannot be sent: ${String(error)}`) };
        }
        if (error.code !== 'UNAVAILABLE') return { refusal: error.body };
      }
      if (!this.registryIsAway) {
        this.logger.warn('Waiting for the registry. Skills that it already knows are served.');
      }
      this.registryIsAway = true;
      await pause(delay, stopping);
    }
    return { refusal: meshError('UNAVAILABLE', 'The executor stopped before it was published.') };
  }
}
