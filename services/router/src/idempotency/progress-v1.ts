import type { Json } from '#json';
import type { Degradation } from '#protocol';
import type { RunRecord, SpentApproval } from '../runs/run-record.js';

/** How far a pipeline had got, as release 0.1.0 stored it in the pipeline's claim. */
export interface ProgressV1 {
  results: Record<
    string,
    { output: Json; wrote?: true; degraded?: Degradation; producedAt?: number }
  >;
  hidden: string[];
  approval?: SpentApproval;
}

export function runFromProgress(id: string, { results, hidden, approval }: ProgressV1): RunRecord {
  const steps = Object.entries(results).map(([step, { output, wrote, degraded, producedAt }]) => ({
    id: step,
    kind: 'call' as const,
    state: 'succeeded' as const,
    started_at: Date.now(),
    output,
    wrote: wrote && ('yes' as const),
    degraded,
    produced_at: producedAt,
  }));
  return { id, has_begun: true, steps, hidden, approval };
}
