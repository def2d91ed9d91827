import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import { carriesChunk } from '#protocol';
import {
  Broker,
  Lifecycle,
  limitHeapGrowthForChunk,
  Logger,
  Metrics,
  NatsTransport,
  Tracing,
} from '#service-kit';
import { CallServer, ConcurrencyLimiters, SkillMasks } from '#worker';
import { ExecutorConfig } from '../config.js';
import { SecretsResolver } from '../policy/secrets-resolver.js';

/** Gives the call path of libs/worker the executor's connection, settings and metrics. */
@Injectable()
export class ExecutorCallServer extends CallServer implements OnModuleDestroy {
  constructor(
    { domain, maxPayloadBytes, maxHandlerProcesses }: ExecutorConfig,
    broker: Broker,
    { responder }: NatsTransport,
    secrets: SecretsResolver,
    masks: SkillMasks,
    metrics: Metrics,
    { tracer }: Tracing,
    lifecycle: Lifecycle,
    logger: Logger,
  ) {
    const help = 'Calls that wait for a free slot.';
    const queued = metrics
      .gauge({ name: 'skillbus_executor_queued_calls', help, labelNames: ['domain'] })
      .labels(domain);
    queued.inc(0);
    super(domain, broker, responder, {
      limiters: new ConcurrencyLimiters()
        .on('queued', () => queued.inc())
        .on('dequeued', () => queued.dec()),
      masks,
      resolveSecrets: (skill) => secrets.resolve(skill),
      renewToken: (ticket) => broker.ask('mesh.connections.renew', { ticket }),
      askAboutAttachments(request, timeoutMs) {
        if (carriesChunk(request.operation)) limitHeapGrowthForChunk();
        return broker.ask('mesh.attachments', request, timeoutMs);
      },
      maxOutputBytes: maxPayloadBytes,
      // Each has a process to itself, perhaps for days, and ordinary calls need processes too.
      maxHandlerJobs: Math.ceil(maxHandlerProcesses / 2),
      logger,
      tracer,
    });
    lifecycle.stopping.addEventListener('abort', () => this.handOnJobs());
  }

  onModuleDestroy(): void {
    this.close();
  }
}
