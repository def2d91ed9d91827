export { type AgentView, agentView } from './agent-view.js';
export type {
  Contract,
  DeclaredError,
  Example,
  Fallback,
  HttpImplementation,
  Implementation,
  JsonSchema,
  Problem,
  Rate,
  RateScope,
  RolloutPolicy,
  Violation,
} from './contract.js';
export { MESH_ERROR_CODES, type MeshErrorCode } from './mesh-codes.js';
export type { SkillSource, SourceFile } from './source.js';
export { parseDuration } from './duration.js';
export { nearestNames } from './nearest-names.js';
export { parseTemplate, type TemplatePart } from './template.js';
