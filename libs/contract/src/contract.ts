import type { Json, JsonObject } from '#json';
import type { ApprovalRule, Approver } from './approver.js';

/** In `network`, it asks for the executor's whole network. */
export const RAW_SOCKETS = '*';

/** The domain of a skill that names none. */
export const DEFAULT_DOMAIN = 'default';

/** The most items that one `for_each` step takes. */
export const MAX_STEP_ITEMS = 1000;

export type JsonSchema = JsonObject | boolean;

/**
 * A skill's contract with every shorthand expanded and every default filled in.
 * The registry stores it as it is, so its shape is part of the stored format.
 */
export interface Contract {
  name: string;
  /** Strict semver, without a leading `v` or build metadata. */
  version: string;
  domain: string;
  description: string;
  /** The Markdown below the front matter. */
  instructions: string;
  effect: 'read' | 'write';
  input_schema: JsonSchema;
  /** Absent when the skill may return any JSON. */
  output_schema?: JsonSchema;
  errors: Record<string, DeclaredError>;
  implementation: Implementation;

  /** A job may outlast the request that starts it. Absent for an ordinary call. */
  mode?: 'job';
  /** For each attempt. For a job, its whole time. */
  timeout_ms: number;
  /** For all attempts and fallbacks together. */
  total_timeout_ms?: number;
  retries: number;
  idempotent: boolean;
  /** Tried in order. */
  fallback: Fallback[];
  cache?: { ttl_ms: number; scope: 'caller' | 'shared' };
  rate_limit: Partial<Record<RateScope, Rate>>;
  /** For each executor replica. */
  concurrency: { limit: number; queue: number };

  permissions: string[];
  /** Only other skills and its own publishers can see and call it. */
  internal?: true;
  requires_user: boolean;
  risk: 'normal' | 'high';
  approval?: 'none' | Approver | ApprovalRule[];
  /** The service at which it uses the end user's own account. */
  connection?: string;
  secrets: string[];
  variables: string[];
  /** Hosts, `${VARIABLE}` for the host that a variable names, or `RAW_SOCKETS`. */
  network: string[];
  /** Absolute paths, which may start with `${VARIABLE}`, and end in `:rw` to be writable. */
  files: string[];

  dependencies: string[];
  aliases: string[];
  tags: string[];
  owner?: string;
  critical: boolean;
  rollout?: RolloutPolicy;
  status: 'experimental' | 'stable' | 'deprecated';
  replacement?: string;
  /** A calendar date, YYYY-MM-DD. */
  retire_on?: string;
  examples: Example[];
  not_for: string[];
  /** A call that changes nothing, for a smoke test. `error` is the declared error that it gives. */
  probe?: { input: Json; error?: string };
  /** Front matter keys that Skillbus does not know, kept as written. */
  extra: JsonObject;
}

export interface DeclaredError {
  message: string;
  retryable: boolean;
  /** A skill for the agent to try in its place. */
  fallback_skill?: string;
}

export type Implementation =
  | { kind: 'javascript' | 'python'; entry: string }
  | HttpImplementation
  | McpImplementation
  | Pipeline
  | { kind: 'instructions' };

/** `url`, `headers` and `query` hold `{field}`, `${VARIABLE}`, `${secrets.NAME}` and `${user}`. */
export interface HttpImplementation {
  kind: 'http';
  method: 'GET' | 'HEAD' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  url: string;
  headers: Record<string, string>;
  query: Record<string, string>;
  /** Where the input fields that no template names are sent. */
  send: 'query' | 'json' | 'form' | 'multipart' | 'text' | 'raw';
  /** The one input field that is the whole body. Fields that nothing names then go in the query. */
  body?: string;
  /** How a field that is a list or an object is written outside a JSON body. */
  styles?: Record<string, FieldStyle>;
  /** How the upstream's body becomes the output. Absent: `json`. */
  receive?: 'json' | 'text' | 'base64' | 'any' | 'attachment';
  /** Output field → JSON pointer into the upstream's body. Absent: the body is the output. */
  response?: Record<string, string>;
  /** HTTP status, or `4XX`, → declared error code. */
  errors: Record<string, string>;
  /** A JSON pointer to the reason in an error's body, or false to withhold it. Absent: the usual places. */
  error_message?: string | false;
  connect_timeout_ms?: number;
  response_timeout_ms?: number;
  /** The client credentials grant. Each value is a template without input fields. */
  oauth?: {
    token_url: string;
    client_id: string;
    client_secret: string;
    /** Where the client's id and secret are sent. Absent: `basic`. */
    client_auth?: 'basic' | 'body';
    scope?: string;
    audience?: string;
    resource?: string;
  };
  /** Templates without input fields. */
  basic_auth?: { username: string; password: string };
}

export type FieldStyle = 'comma' | 'space' | 'pipe' | 'json' | 'deep' | 'spread';

/** A server that the operator has named, or an address. There is no way to name a program. */
export type McpImplementation = {
  kind: 'mcp';
  tool: string;
  /** The hash of the tool's definition. A tool that no longer has it is not called. */
  pin?: string;
  /** The declared code for an error that the tool itself reports. */
  error?: string;
  /** The output field for the blocks, such as text, that come beside structured content. */
  content?: string;
  annotations?: ToolAnnotations;
} & ({ server: string } | { url: string; headers: Record<string, string> });

/** What an MCP server says about its tool. It is passed on to hosts, and the mesh does not act on it. */
export interface ToolAnnotations {
  title?: string;
  destructiveHint?: boolean;
  idempotentHint?: boolean;
  openWorldHint?: boolean;
}

export interface Pipeline {
  kind: 'steps';
  /** One after another. The steps of one stage run together. */
  stages: Step[][];
  /** The output: JSON whose texts may hold `{{ expressions }}`, like a step's input. */
  result: Json;
}

/** Only a job has `approve` and `sleep` steps, and each of them is a stage by itself. */
export type Step = CallStep | ApproveStep | SleepStep;

export interface SkillCall {
  skill: string;
  /** A semver range. */
  version?: string;
  input: Json;
}

export interface CallStep extends SkillCall {
  id: string;
  /** With `for_each`, it is asked for each item. */
  if?: string;
  /** If it fails, the pipeline goes on without it and is degraded. */
  optional: boolean;
  /**
   * An expression that gives a list. The skill is called for each `item`, and the step's output is
   * the list of their outputs, with null for an item that was skipped.
   */
  for_each?: string;
  /** How many items run at once. Absent: one at a time, in order. */
  max_parallel?: number;
  /** Reverses the call if the pipeline fails later. Its input may read the call's `output`. */
  undo?: SkillCall;
}

export interface ApproveStep {
  id: string;
  if?: string;
  /** `summary` is a text that may hold `{{ expressions }}`. */
  approve: { by: Approver; expires_ms: number; summary: string };
}

export interface SleepStep {
  id: string;
  if?: string;
  sleep_ms: number;
}

export type Fallback =
  | { kind: 'cache'; max_age_ms: number }
  | { kind: 'skill'; skill: string }
  | { kind: 'value'; value: Json };

export type RateScope = 'skill' | 'key' | 'user';

export interface Rate {
  calls: number;
  per_ms: number;
}

export interface RolloutPolicy {
  /** The lowest health allowed at each step, in percent. The last applies to any further steps. */
  floors?: number[];
  /** Error codes that roll a canary back at their first occurrence. */
  fatal_errors: string[];
}

export interface Example {
  say?: string;
  input?: Json;
  output?: Json;
}

/** One way in which a value breaks a schema. `path` is a JSON pointer. */
export interface Violation {
  path: string;
  message: string;
  /** A required value that was not sent, not even under a similar name. */
  missing?: true;
  /** What the message asks for, where JSON Schema's keywords can say it. */
  expected?: Expected;
}

export interface Expected {
  type?: string[];
  enum?: Json[];
  items?: Expected;
  minimum?: number;
  maximum?: number;
  exclusiveMinimum?: number;
  exclusiveMaximum?: number;
  multipleOf?: number;
  minLength?: number;
  maxLength?: number;
  pattern?: string;
  format?: string;
  minItems?: number;
  maxItems?: number;
  uniqueItems?: boolean;
  minProperties?: number;
  maxProperties?: number;
}

export interface Problem {
  /** Only `skillbus check` gives advice. */
  severity: 'error' | 'warning' | 'advice';
  /** Relative to the skill's folder. */
  file: string;
  line: number;
  /** The cause, then the cure. */
  message: string;
}
