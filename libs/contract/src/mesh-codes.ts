/** The mesh's own error codes. A contract may not declare one of them. */
export const MESH_ERROR_CODES = [
  'BAD_REQUEST',
  'UNAUTHENTICATED',
  'FORBIDDEN',
  'SKILL_NOT_FOUND',
  'SKILL_DISABLED',
  'SKILL_RETIRED',
  'CONTRACT_CHANGED',
  'INVALID_INPUT',
  'INVALID_OUTPUT',
  'TOO_LARGE',
  'RATE_LIMITED',
  'OVERLOADED',
  'APPROVAL_REQUIRED',
  'IDEMPOTENCY_CONFLICT',
  'IN_PROGRESS',
  'JOB_RUNNING',
  'OUTCOME_UNKNOWN',
  'TIMEOUT',
  'CALL_CANCELLED',
  'UNAVAILABLE',
  'CIRCUIT_OPEN',
  'SKILL_FAILED',
  'NOT_FOUND',
  'CONFLICT',
] as const;

export type MeshErrorCode = (typeof MESH_ERROR_CODES)[number];
