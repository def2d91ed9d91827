import type { Json } from '#json';
import type {
  ApprovalRequest,
  Approver,
  Attempt,
  Caller,
  CallRecord,
  Degradation,
  EndUser,
  JobProgress,
  JobStep,
  JobWait,
  KeyInfo,
  RequestHeaders,
  Settlement,
} from '#protocol';
import type { SkillCall } from '#contract';
import type { Answer, Failed } from '../call/outcome.js';

// Everything here is stored. Times are in epoch milliseconds.

/**
 * How far a pipeline or a job has got. Reads are kept too, so that a resumed run takes the branches
 * that the first one took and gives its writes the same input.
 */
export interface RunRecord {
  id: string;
  /** Set once a step or a handler has begun. From then on it keeps its version. */
  has_begun?: true;
  /** In the order in which they began. */
  steps: StepRecord[];
  /** The sensitive values that the steps have shown, without those of the run's own input. */
  hidden: string[];
  /** The approval that was spent when it began. */
  approval?: SpentApproval;
}

export interface SpentApproval {
  id: string;
  approver: Approver;
  /** All who have agreed, in order. */
  given?: Approver[];
  /** The step of a job that it was given for. */
  step?: string;
}

/** A run that the mesh drives to its end by itself. */
export interface JobRecord extends RunRecord {
  request: JobRequest;
  /** A pipeline with an `undo` but no `mode: job`. It waits for no person, and is not patient. */
  is_short?: true;
  created_at: number;
  updated_at: number;
  expires_at: number;
  /** The sequence of the queue's latest message that a router has driven it under. */
  lease?: number;
  progress?: JobProgress;
  wait?: Wait;
  /** The subject of the timer that wakes it. */
  timer?: string;
  /** Who asked it to stop. */
  cancelled_by?: Caller;
  /** Why a workflow is undoing its steps. */
  failure?: Failed;
  handler?: HandlerRecord;
  attempts: Attempt[];
  /** Decided first. It is shown only once it is in the audit trail, which `ended_at` marks. */
  outcome?: StoredOutcome;
  ended_at?: number;
}

/** The call that a job was started by, as it was when it had passed every check. */
export interface JobRequest extends EndUser {
  skill: string;
  version: string;
  fingerprint: string;
  domain: string;
  effect: 'read' | 'write';
  key: KeyInfo;
  headers: RequestHeaders;
  /** With its defaults. It is dropped when the job ends. */
  input: Json;
  forwarded_key?: string;
  claim?: { id: string; input_hash: string; request_id: string; renewed_at: number };
  /** For a model's call: what to acknowledge once the model has the job's reply. */
  ack_id?: string;
  /** How many steps deep it is. */
  depth: number;
  /** The job that it is a step of. */
  parent?: string;
  /** When all the calls that this job is a part of have ended at the latest. */
  parent_ends_at?: number;
  replay_of?: Partial<Pick<CallRecord, 'request_id' | 'caller'>>;
}

export type StoredOutcome = Failed | (Omit<Answer, 'output'> & { output: Json });

export interface Wait extends Pick<JobWait, 'for' | 'step' | 'reason'> {
  since: number;
  /** When to look again, if nothing wakes the job before. */
  until: number;
  approval?: ApprovalRequest;
}

/** The job of a code or MCP skill. */
export interface HandlerRecord {
  attempt?: {
    id: string;
    /** The handler may have been entered. */
    is_started?: true;
    /** The step that each `invoke` event stands for, by the event's id. */
    steps: Record<number, string>;
  };
  checkpoint_json?: string;
  /** The work goes on in an upstream, so any executor can wait for it. */
  is_resumable?: true;
  /** Attempts that the handler failed, and attempts whose executor died. */
  failures: number;
  losses: number;
  /** An earlier attempt at this write may have taken effect. */
  may_have_run?: true;
}

export interface StepRecord extends Pick<JobStep, 'id' | 'kind' | 'skill' | 'state' | 'error'> {
  started_at: number;
  ended_at?: number;
  output?: Json;
  /** `partly`: it failed after it had begun to write. */
  wrote?: 'yes' | 'partly';
  degraded?: Degradation;
  produced_at?: number;

  // The rest is for jobs only.

  /** Its undo has passed its checks. */
  is_cleared?: true;
  /** Worked out when the step succeeds, so that undoing depends on nothing else. */
  undo?: SkillCall | { skill: string; fault: string };
  /** What it last asked for, to be withdrawn if the job ends without it. */
  approval_id?: string;
  wait?: Wait;
  tried_at?: number;
  /** Tries that its skill failed without effect. */
  failures?: number;
  /** How often it was run again after an unknown outcome. */
  reruns?: number;
  /** Counts up when it may run again although its claim is taken. It is part of the claim's key. */
  generation?: number;
  /** A try of an earlier generation may have taken effect. */
  in_doubt?: true;
  settlement?: { outcome: Settlement; output?: Json };
  settled_by?: Caller;
  /** For `ctx.invoke`: the handler had its result before its last checkpoint. */
  is_checkpointed?: true;
}

export function isJobRecord(record: RunRecord): record is JobRecord {
  return 'request' in record;
}

export function isFinished({ state }: StepRecord): boolean {
  return state === 'succeeded' || state === 'failed' || state === 'skipped';
}

export function isWait(value: object): value is Wait {
  return 'until' in value;
}
