import type { Contract, Expectation, Stub } from '#contract';
import type { Json } from '#json';

export const FAULTS = ['delay', 'refused', 'dns', '503'] as const;

export type Fault = (typeof FAULTS)[number];

export interface Label {
  skill: string;
  version?: string;
  kind: 'contract' | 'example' | 'case' | 'probe' | 'boundary' | 'refusal' | 'fallback' | 'fault';
  name: string;
}

export interface Wish extends Expectation {
  /** Declared errors that are as good as an output. */
  orErrors?: string[];
  /** A JSON pointer that the error must name. */
  blames?: string;
  /** Another skill, whose output schema the output must fit. */
  standsInFor?: Contract;
}

export interface TestCase extends Label {
  called: Contract;
  input: Json;
  user?: string;
  /** Absent: it runs against the real upstreams. */
  stubs?: Stub[];
  /** Absent: the reply is shown, and not judged. */
  wish?: Wish;
}

export interface CaseResult extends Label {
  status: 'passed' | 'failed' | 'skipped' | 'shown';
  /** Why it failed or was skipped, or what the caller got. */
  messages: string[];
  duration_ms: number;
}

export function resultOf(
  { skill, version, kind, name }: Label,
  status: CaseResult['status'],
  messages: string[],
  duration_ms = 0,
): CaseResult {
  return { skill, version, kind, name, status, messages, duration_ms };
}
