import type { Contract, SkillSource } from '#contract';
import type { CallRecord } from './audit.js';
import type { Evidence } from './evidence.js';
import type { LateResult } from './execution.js';
import type { CallerCount } from './health.js';
import type { ServiceName } from './operations.js';
import type { NamedVersion, RolloutPlan } from './releases.js';
import type { Publication, PublishRequest } from './skills.js';

export interface ExecutorPublishRequest extends PublishRequest {
  /** All of the skill's versions in the same folder. */
  beside: string[];
}

export interface CanaryRequest extends NamedVersion {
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

/**
 * Requests between services, by subject. They use the public envelope, and in place of a key their
 * subject ends in the sender's broker user.
 */
export interface InternalOperations {
  'mesh.registry.publish': { request: ExecutorPublishRequest; output: Publication };
  /** From a canary executor, for the version that it was deployed to try. */
  'mesh.registry.try': { request: CanaryRequest; output: null };
  /** Whether other executors serve a line that this one could not serve in their place. */
  'mesh.registry.would_displace': { request: CarriedLine; output: boolean };
  /** Reads an unpublished skill, and refuses one that this key may not test. */
  'mesh.registry.draft': {
    request: { source: SkillSource; key_id: string };
    output: { contract: Contract; digest: string; fingerprint: string };
  };
  'mesh.audit.evidence': { request: EvidenceRequest; output: Evidence };
  'mesh.audit.reply': { request: { request_id: string }; output: CallRecord | null };
  /** Who has called these versions, the busiest first. */
  'mesh.audit.callers': { request: CallersRequest; output: CallerCount[] };
  /** The report of a write whose result no router acknowledged. */
  'mesh.late': { request: LateResult; output: null };
}

export type InternalSubject = keyof InternalOperations;

/** The broker's permissions are made from this. */
export const INTERNAL_ROUTES: Record<InternalSubject, { from: ServiceName; to: ServiceName }> = {
  'mesh.registry.publish': { from: 'executor', to: 'registry' },
  'mesh.registry.try': { from: 'executor', to: 'registry' },
  'mesh.registry.would_displace': { from: 'executor', to: 'registry' },
  'mesh.registry.draft': { from: 'router', to: 'registry' },
  'mesh.audit.evidence': { from: 'registry', to: 'audit' },
  'mesh.audit.callers': { from: 'registry', to: 'audit' },
  'mesh.audit.reply': { from: 'router', to: 'audit' },
  'mesh.late': { from: 'executor', to: 'router' },
};
