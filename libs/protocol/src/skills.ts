import type {
  AgentView,
  Change,
  Contract,
  Implementation,
  McpImplementation,
  Problem,
} from '#contract';
import type { JsonObject } from '#json';
import type { ApprovalRule, Approver } from './approvals.js';
import type { Deprecation, TakesCalls, VersionState } from './releases.js';
import type { SkillTool } from './tools.js';

export interface SkillSummary {
  name: string;
  version: string;
  domain: string;
  description: string;
  effect: Contract['effect'];
  mode?: Contract['mode'];
  fingerprint: string;
  deprecated?: Deprecation;
}

export interface ListedSkill extends SkillSummary {
  contract?: SkillDescription;
  tool?: SkillTool;
}

export interface SkillList {
  skills: ListedSkill[];
  /** Changes exactly when the skills that this key sees, over all pages, change. */
  catalog_fingerprint: string;
  next?: string;
  /** Set if all pages together hold more `tools` than their provider takes. */
  warning?: string;
}

/** `after` is a catalog fingerprint. It differs from the one that was sent if the list has changed. */
export interface CatalogUpdate {
  after: string;
  changed: boolean;
}

export interface SkillDescription
  extends
    AgentView,
    Pick<Contract, 'version' | 'domain' | 'timeout_ms' | 'idempotent' | 'tags' | 'owner'> {
  kind: Implementation['kind'];
  /** Only its publishers are told of such a skill. */
  internal?: true;
  /** The highest approver that a call with this key may need, if it may need one. */
  approver?: Approver;
  /** Present with `approver`: the approvals that such a call may need, in order. */
  approvals?: ApprovalRule[];
  deprecated?: Deprecation;
  fingerprint: string;
  /** The paths published with a skill that has only instructions. */
  files?: string[];
  /** The optional keys of the Agent Skills specification, such as `license`, if it has any. */
  agent_skill?: JsonObject;
  /** The title and hints of the tool behind an MCP skill. */
  annotations?: McpImplementation['annotations'];
}

export type SkillFile = { path: string } & ({ text: string } | { base64: string });

/** The output of a skill that has only instructions. */
export interface Instructions {
  instructions: string;
  files: string[];
}

export interface Publication {
  name: string;
  version: string;
  digest: string;
  fingerprint: string;
  /** False when the registry already had exactly this content. */
  created: boolean;
  state: VersionState;
  /** A skill with `risk: high` is published disabled. */
  disabled: boolean;
  /** What `state`, `disabled`, `cannot_run` and the default line together mean for callers. */
  takes_calls: TakesCalls;
  /** How it differs from the version that it was compared with, if its line has another. */
  compared?: { version: string; changes: Change[] };
  warnings: Problem[];
  /** Set if no call to it could succeed just now. It is published all the same. */
  cannot_run?: CannotRunReason;
  /** This mesh requires review, and lacks the text of the skill's code for reviewers to read. */
  wants_code?: true;
}

export interface CannotRunReason {
  /**
   * - `no_executor`: its domain has none.
   * - `no_code`: no executor has its folder.
   * - `refused`: its executor lacks a secret, does not allow its host or cannot build its code.
   */
  cause: 'no_executor' | 'no_code' | 'refused';
  /** Says how to fix it. */
  message: string;
}
