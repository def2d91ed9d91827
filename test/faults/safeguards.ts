/** What a run can be made without, to see its checks fail. */
export const SAFEGUARDS = [
  'idempotency',
  'deduplication',
  'cancellation',
  'acknowledgement',
  'masking',
  'fair-slots',
  'fair-breakers',
  'undo',
  'takeover',
  'step-claims',
] as const;

export type Safeguard = (typeof SAFEGUARDS)[number];

/** The variables for a service that is to run without one. */
export function without(safeguard?: Safeguard): Record<string, string> {
  const patch = new URL('sabotage.js', import.meta.url);
  return safeguard ? { NODE_OPTIONS: `--import ${patch.href}`, FAULTS_WITHOUT: safeguard } : {};
}
