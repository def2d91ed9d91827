import type { MeshErrorCode } from '#contract';
import type { ErrorBody, Reply } from './reply.js';

const TRAITS: Record<MeshErrorCode, { status: number; retryable: boolean }> = {
  BAD_REQUEST: { status: 400, retryable: false },
  UNAUTHENTICATED: { status: 401, retryable: false },
  FORBIDDEN: { status: 403, retryable: false },
  APPROVAL_REQUIRED: { status: 403, retryable: false },
  CONNECTION_REQUIRED: { status: 403, retryable: false },
  SKILL_DISABLED: { status: 403, retryable: false },
  SKILL_NOT_FOUND: { status: 404, retryable: false },
  NOT_FOUND: { status: 404, retryable: false },
  CONFLICT: { status: 409, retryable: false },
  IDEMPOTENCY_CONFLICT: { status: 409, retryable: false },
  IN_PROGRESS: { status: 409, retryable: true },
  JOB_RUNNING: { status: 409, retryable: false },
  SKILL_RETIRED: { status: 410, retryable: false },
  CONTRACT_CHANGED: { status: 412, retryable: false },
  TOO_LARGE: { status: 413, retryable: false },
  INVALID_INPUT: { status: 422, retryable: false },
  RATE_LIMITED: { status: 429, retryable: true },
  CALL_CANCELLED: { status: 499, retryable: false },
  SKILL_FAILED: { status: 502, retryable: false },
  INVALID_OUTPUT: { status: 502, retryable: false },
  OVERLOADED: { status: 503, retryable: true },
  UNAVAILABLE: { status: 503, retryable: true },
  CIRCUIT_OPEN: { status: 503, retryable: true },
  TIMEOUT: { status: 504, retryable: true },
  OUTCOME_UNKNOWN: { status: 504, retryable: false },
};

export function isMeshErrorCode(code: string): code is MeshErrorCode {
  return Object.hasOwn(TRAITS, code);
}

/** A skill with no `connection` may declare `CONNECTION_REQUIRED` itself. The mesh's has a reason. */
function meshCodeOf({ code, reason }: ErrorBody): MeshErrorCode | undefined {
  if (code === 'CONNECTION_REQUIRED' && !reason) return undefined;
  return isMeshErrorCode(code) ? code : undefined;
}

/** Errors that the caller caused. They say nothing about a skill's health. */
const CALLERS_MISTAKES = new Set<string>([
  'BAD_REQUEST',
  'UNAUTHENTICATED',
  'FORBIDDEN',
  'APPROVAL_REQUIRED',
  'CONNECTION_REQUIRED',
  'SKILL_DISABLED',
  'SKILL_NOT_FOUND',
  'SKILL_RETIRED',
  'CONTRACT_CHANGED',
  'IDEMPOTENCY_CONFLICT',
  'IN_PROGRESS',
  'JOB_RUNNING',
  'INVALID_INPUT',
  'RATE_LIMITED',
  'CALL_CANCELLED',
] satisfies MeshErrorCode[]);

/**
 * How a call ended. It is the `fate` label of the metrics, and a column of the audit database.
 * - `answered`: a result, or a declared error that is not retryable.
 * - `refused`: the caller's own mistake.
 * - `failed`: a failure of the skill, its upstream or the mesh.
 */
export type Fate = 'answered' | 'refused' | 'failed';

export function fateOf(error: ErrorBody | undefined): Fate {
  if (!error) return 'answered';
  const code = meshCodeOf(error);
  if (code && CALLERS_MISTAKES.has(code)) return 'refused';
  return code || error.retryable ? 'failed' : 'answered';
}

export type ErrorExtras = Partial<Omit<ErrorBody, 'code' | 'message'>>;

export function meshError(code: MeshErrorCode, message: string, extras?: ErrorExtras): ErrorBody {
  return { code, message, retryable: TRAITS[code].retryable, ...extras };
}

export function httpStatusOf(reply: Reply<unknown>): number {
  if (reply.ok) return 200;
  const code = meshCodeOf(reply.error);
  if (code) return TRAITS[code].status;
  return reply.error.retryable ? 503 : 422;
}

/** An error that crosses the wire intact: a service throws it, and the client can throw it again. */
export class SkillbusError extends Error {
  override readonly name = 'SkillbusError';
  readonly code: string;

  constructor(
    readonly body: ErrorBody,
    options?: ErrorOptions,
  ) {
    super(body.message, options);
    this.code = body.code;
  }

  static of(code: MeshErrorCode, message: string, extras?: ErrorExtras): SkillbusError {
    return new SkillbusError(meshError(code, message, extras));
  }
}

/** The output of a reply; throws a `SkillbusError` if it is a failure. */
export function unwrap<Output>(reply: Reply<Output>): Output {
  if (!reply.ok) throw new SkillbusError(reply.error);
  return reply.output;
}
