import { LRUCache } from 'lru-cache';
import { canonicalJson, type Json } from '#json';
import { sha256 } from '#service-kit';
import type { Answer } from '../call/outcome.js';

/** For the key and the cache's own bookkeeping. */
const ENTRY_OVERHEAD_BYTES = 256;

export interface StoredResult {
  output: Json;
  sensitiveValues?: string[];
  producedAt: number;
}

type Result = Omit<StoredResult, 'producedAt'>;

export function resultKey(scope: unknown[], input: Json): string {
  return sha256(canonicalJson([scope, input]));
}

/** Outputs of reads, bounded in bytes. They are held as text, whose size in memory is known. */
export class ResultStore {
  private readonly entries: LRUCache<string, { json: string; producedAt: number }>;

  constructor(maxBytes: number) {
    this.entries = new LRUCache({
      maxSize: maxBytes,
      sizeCalculation: ({ json }) => Buffer.byteLength(json) + ENTRY_OVERHEAD_BYTES,
    });
  }

  get(key: string): StoredResult | undefined {
    const entry = this.entries.get(key);
    return entry && { ...(JSON.parse(entry.json) as Result), producedAt: entry.producedAt };
  }

  set(key: string, { output, sensitiveValues }: Answer, ttl: number): void {
    const json = JSON.stringify({ output: output.value, sensitiveValues } satisfies Result);
    this.entries.set(key, { json, producedAt: Date.now() }, { ttl });
  }
}
