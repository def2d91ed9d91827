import type { LateResult } from './execution.js';
import type { Publication, PublishRequest } from './skills.js';

export interface ExecutorPublishRequest extends PublishRequest {
  /** The executor's own domain, the only one that it may publish to. */
  domain: string;
}

/** Requests between services, by subject. They use the public envelope but carry no key. */
export interface InternalOperations {
  'mesh.registry.publish': { request: ExecutorPublishRequest; output: Publication };
  /** The report of a write whose result no router acknowledged. */
  'mesh.late': { request: LateResult; output: null };
}

export type InternalSubject = keyof InternalOperations;
