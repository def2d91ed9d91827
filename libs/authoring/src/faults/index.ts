// An entry of its own, so that the CLI can list the faults in its help without loading the planner.
import type { Stub } from '#contract';

export const FAULTS = ['delay', 'refused', 'dns', '503', 'steps'] as const;

export type Fault = (typeof FAULTS)[number];

const ANSWER = { status: 200, headers: {} };

/** The faults of an upstream. The fault `steps` fails each step of a pipeline in turn. */
export const INJECTED_FAULTS: Record<Exclude<Fault, 'steps'>, { name: string; stub: Stub }> = {
  delay: { name: 'the upstream hangs', stub: { ...ANSWER, delay_ms: 2 ** 31 - 1 } },
  refused: { name: 'the connection is refused', stub: { ...ANSWER, fault: 'refused' } },
  dns: { name: 'the name does not resolve', stub: { ...ANSWER, fault: 'dns' } },
  503: { name: 'the upstream answers 503', stub: { ...ANSWER, status: 503 } },
};
