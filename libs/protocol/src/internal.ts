import type { CallRecord } from './audit.js';
import type { Evidence } from './evidence.js';
import type { LateResult } from './execution.js';
import type { CallerCount } from './health.js';
import type { NamedVersion, RolloutPlan } from './releases.js';
import type { Publication, PublishRequest } from './skills.js';

export interface ExecutorPublishRequest extends PublishRequest {
  /** The executor's own domain, the only one that it may publish to. */
  domain: string;
  /** All of the skill's versions in the same folder. */
  beside: string[];
}

export interface CanaryRequest extends NamedVersion {
  domain: string;
  plan: RolloutPlan;
}

/** What a starting executor has of one line, by digest. */
export interface CarriedLine {
  name: string;
  /** Absent when its folder is too broken to tell, in which case the default line is meant. */
  line?: number;
  sound: string[];
  /** Code that does not build. */
  unsound: string[];
}

export interface EvidenceRequest {
  skill: string;
  canary: string;
  live: string;
  /** When the rollout's current step began, in ISO 8601. */
  since: string;
}

export interface CallersRequest {
  skill: string;
  versions: string[];
  since: string;
}

/** Requests between services, by subject. They use the public envelope but carry no key. */
export interface InternalOperations {
  'mesh.registry.publish': { request: ExecutorPublishRequest; output: Publication };
  /** From a canary executor, for the version that it was deployed to try. */
  'mesh.registry.try': { request: CanaryRequest; output: null };
  /** Whether other executors serve a line that this one could not serve in their place. */
  'mesh.registry.would_displace': { request: CarriedLine; output: boolean };
  /** In `skillbus dev` alone: forget the skills that came from a folder and are not among these. */
  'mesh.registry.prune': { request: { keep: string[] }; output: string[] };
  'mesh.audit.evidence': { request: EvidenceRequest; output: Evidence };
  'mesh.audit.reply': { request: { request_id: string }; output: CallRecord | null };
  /** Who has called these versions, the busiest first. */
  'mesh.audit.callers': { request: CallersRequest; output: CallerCount[] };
  /** The report of a write whose result no router acknowledged. */
  'mesh.late': { request: LateResult; output: null };
}

export type InternalSubject = keyof InternalOperations;
