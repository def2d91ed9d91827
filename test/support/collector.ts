import { type MockUpstream, startUpstream } from './mock-upstream.js';

export interface CollectedSpan {
  service: unknown;
  name: string;
  traceId: string;
  spanId: string;
  parentSpanId?: string;
  failed: boolean;
  attributes: Record<string, unknown>;
}

interface Attributed {
  attributes: { key: string; value: Record<string, unknown> }[];
}

type OtlpSpan = Pick<CollectedSpan, 'name' | 'traceId' | 'spanId' | 'parentSpanId'> &
  Attributed & { status: { code?: number } };

interface OtlpRequest {
  resourceSpans: { resource: Attributed; scopeSpans: { spans: OtlpSpan[] }[] }[];
}

const STATUS_ERROR = 2;

/** Takes OTLP on loopback, and reads the spans that come as JSON. */
export async function startCollector(): Promise<MockUpstream & { spans: CollectedSpan[] }> {
  const spans: CollectedSpan[] = [];
  const server = await startUpstream(({ headers, body }, response) => {
    if (headers['content-type'] !== 'application/json') return response.end();
    spans.push(...spansIn(JSON.parse(body) as OtlpRequest));
    return {};
  });
  return { ...server, spans };
}

function spansIn({ resourceSpans }: OtlpRequest): CollectedSpan[] {
  return resourceSpans.flatMap(({ resource, scopeSpans }) =>
    scopeSpans
      .flatMap(({ spans }) => spans)
      .map((span) => ({
        ...span,
        service: attributesOf(resource)['service.name'],
        failed: span.status.code === STATUS_ERROR,
        attributes: attributesOf(span),
      })),
  );
}

function attributesOf({ attributes }: Attributed): Record<string, unknown> {
  return Object.fromEntries(attributes.map(({ key, value }) => [key, Object.values(value)[0]]));
}
