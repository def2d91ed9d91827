import type { Contract, Stub, WrittenCase } from '#contract';
import type { Json } from '#json';

export interface CaseLabel {
  skill: string;
  version?: string;
  kind: 'contract' | 'example' | 'case' | 'probe' | 'boundary' | 'refusal' | 'fallback' | 'fault';
  name: string;
}

export type Expectation = WrittenCase['expect'] & {
  /** Declared errors that are as good as an output. */
  orErrors?: string[];
  /** A JSON pointer that the error must name. */
  invalidPath?: string;
  /** Another skill, whose output schema the output must fit. */
  fallbackFor?: Contract;
};

export interface TestCase extends CaseLabel {
  called: Contract;
  input: Json;
  user?: string;
  /** Absent: it runs against the real upstreams. */
  stubs?: Stub[];
  fail?: WrittenCase['fail'];
  /** Absent: the reply is shown, and not judged. */
  expect?: Expectation;
}
