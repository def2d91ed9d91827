import type { ServiceName, Tracer } from '#protocol';
import type { Environment } from '../config.js';
import type { Logger } from '../logger.js';
import { exportTargetIn } from './export-target.js';

/**
 * Context travels as a `traceparent` in each request, and no library is patched. Unless a collector
 * is configured there is no tracer, and the SDK is not even loaded.
 */
export class Tracing {
  constructor(readonly tracer?: Tracer) {}

  static async start(service: ServiceName, env: Environment, logger: Logger): Promise<Tracing> {
    const target = exportTargetIn(env);
    if (!target) return new Tracing();
    const { OtlpTracer } = await import('./otlp-tracer.js');
    const { otlpExporter } = await import('./otlp-exporter.js');
    return new Tracing(new OtlpTracer(service, await otlpExporter(target, env), logger));
  }
}
