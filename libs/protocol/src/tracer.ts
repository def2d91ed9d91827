/** Only the catalog's names and the mesh's own ids and codes: never a caller's or a skill's text. */
export type SpanAttributes = Record<string, string | number | boolean | undefined>;

export interface SpanStart {
  kind: 'server' | 'client' | 'internal';
  /** A `traceparent`. Without a valid one the span begins a trace. */
  parent: string | undefined;
  attributes?: SpanAttributes;
}

export interface SpanEnd {
  /** For a span whose subject is known only at its end. */
  name?: string;
  attributes?: SpanAttributes;
  /** The code of what went wrong, which marks the span as failed. */
  error?: string;
}

export interface Tracer {
  /** Runs `work` in a span. `work` gets the `traceparent` for whatever it calls in turn. */
  span<Result>(
    name: string,
    start: SpanStart,
    work: (traceparent: string) => Promise<Result>,
    describe: (result: Result) => SpanEnd,
  ): Promise<Result>;
  /** Sends the spans that are still waiting. */
  close(): Promise<void>;
}
