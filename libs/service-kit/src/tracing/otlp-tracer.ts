import { hostname } from 'node:os';
import * as otel from '@opentelemetry/api';
import * as resources from '@opentelemetry/resources';
import { setGlobalErrorHandler } from '@opentelemetry/core';
import {
  BasicTracerProvider,
  BatchSpanProcessor,
  type SpanExporter,
} from '@opentelemetry/sdk-trace-base';
import {
  parseTraceparent,
  type ServiceName,
  type SpanEnd,
  type SpanStart,
  traceparentOf,
  type Tracer,
} from '#protocol';
import type { Logger } from '../logger.js';
import { within } from '../time.js';

/** A collector that is down must not hold up a shutdown. */
const FLUSH_TIMEOUT_MS = 2000;

const KINDS = {
  server: otel.SpanKind.SERVER,
  client: otel.SpanKind.CLIENT,
  internal: otel.SpanKind.INTERNAL,
};

/** The SDK itself reads the variables for sampling and batching. */
export class OtlpTracer implements Tracer {
  private readonly provider: BasicTracerProvider;
  private readonly tracer: otel.Tracer;

  constructor(service: ServiceName, exporter: SpanExporter, logger: Logger) {
    this.provider = new BasicTracerProvider({
      resource: resourceOf(service),
      spanProcessors: [new BatchSpanProcessor(exporter)],
    });
    this.tracer = this.provider.getTracer('skillbus');
    setGlobalErrorHandler((error) => {
      const cause = typeof error === 'string' ? error : (error.message ?? error.code);
      logger.warn({ cause }, 'Spans were dropped, as the collector did not take them');
    });
  }

  async span<Result>(
    name: string,
    { kind, parent, attributes }: SpanStart,
    work: (traceparent: string) => Promise<Result>,
    describe: (result: Result) => SpanEnd,
  ): Promise<Result> {
    const span = this.tracer.startSpan(name, { kind: KINDS[kind], attributes }, contextOf(parent));
    try {
      const result = await work(traceparentOf(span.spanContext()));
      if (span.isRecording()) annotate(span, describe(result));
      return result;
    } catch (error) {
      // Without its message, which may quote anything.
      annotate(span, { error: 'exception' });
      throw error;
    } finally {
      span.end();
    }
  }

  async close(): Promise<void> {
    await within(FLUSH_TIMEOUT_MS, this.provider.shutdown()).catch(() => undefined);
  }
}

function resourceOf(service: ServiceName): resources.Resource {
  const own = { 'service.name': `skillbus-${service}`, 'host.name': hostname() };
  const configured = resources.detectResources({ detectors: [resources.envDetector] });
  return resources.defaultResource().merge(resources.resourceFromAttributes(own)).merge(configured);
}

function contextOf(traceparent: string | undefined): otel.Context {
  const parent = parseTraceparent(traceparent);
  if (!parent) return otel.ROOT_CONTEXT;
  return otel.trace.setSpanContext(otel.ROOT_CONTEXT, { ...parent, isRemote: true });
}

function annotate(span: otel.Span, { name, attributes = {}, error }: SpanEnd): void {
  if (name) span.updateName(name);
  span.setAttributes({ ...attributes, 'error.type': error });
  if (error) span.setStatus({ code: otel.SpanStatusCode.ERROR, message: error });
}
