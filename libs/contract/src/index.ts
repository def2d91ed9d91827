export { type AgentView, agentView, effectiveOutputSchema } from './agent-view.js';
export { ruleApplies } from './approval-condition.js';
export {
  type ApprovalRule,
  approvalRulesOf,
  type Approver,
  approverOf,
  unmetRules,
} from './approver.js';
export { compareContracts } from './compare-contracts.js';
export { type Change, isBreaking, type Safeguard } from './compare/change.js';
export type {
  ApproveStep,
  CallStep,
  Contract,
  Example,
  Expected,
  Fallback,
  FieldStyle,
  HttpImplementation,
  Implementation,
  JsonSchema,
  McpImplementation,
  Pipeline,
  Problem,
  Rate,
  RateScope,
  RolloutPolicy,
  SkillCall,
  SleepStep,
  Step,
  Violation,
} from './contract.js';
export { FORMAT_EXAMPLES } from './schema/ajv.js';
export { DEFAULT_DOMAIN, MAX_STEP_ITEMS, RAW_SOCKETS } from './contract.js';
export { formatDuration, parseDuration } from './duration.js';
export { JOB_TOOL_NAMES, UPLOAD_TOOL_NAME } from './job-tool-names.js';
export { KINDS, type SkillKind, traitsOf, upstreamOf } from './kinds.js';
export { mergeProblems } from './merge-problems.js';
export { MESH_ERROR_CODES, type MeshErrorCode } from './mesh-codes.js';
export { namesSameAction, nearestNames, nearestSpellings, spellingOf } from './nearest-names.js';
export { parseCases, type Stub, type WrittenCase } from './parse/cases.js';
export { isContractFile, isSkillFile, SOURCE_LIMITS } from './parse/files.js';
export { ATTACHMENT_REFERENCE } from './fields/attachment-type.js';
export { AGENT_SKILL_KEYS } from './fields/key-groups.js';
export { locatorOf, type SourcePosition } from './parse/locate.js';
export { findMisplacedFrontMatter } from './parse/misplaced-front-matter.js';
export { type ParsedSkill, parseSkill } from './parse/parse-skill.js';
export type { FindSkill } from './fields/field.js';
export { Evaluator } from './pipeline/evaluator.js';
export { type Expression, ExpressionError } from './pipeline/expression.js';
export { type Mapping, parseCondition, parseMapping, withoutBraces } from './pipeline/mapping.js';
export {
  callsOf,
  callStepsOf,
  skillsCalledBy,
  stepSkillsOf,
  stepsOf,
} from './pipeline/called-skills.js';
export { parseYamlNodes } from './reading/yaml.js';
export {
  type AttachmentMapper,
  attachmentsIn,
  compileAttachmentMapper,
  hasAttachments,
  isAttachmentSchema,
} from './schema/attachments.js';
export { attachmentBoundsOf } from './schema/attachment-bounds.js';
export { compileInput, compileOutput } from './schema/compile.js';
export { LIMIT_KEYWORDS } from './schema/expectation.js';
export { compileOmitDefaults } from './schema/omit-defaults.js';
export { BIGINT_FORMAT, BIGINT_PATTERN, LongNumbers } from './schema/long-numbers.js';
export {
  nameOfPath,
  type Outline,
  outlineOf,
  partsWithin,
  type PlacedOutline,
} from './schema/outline.js';
export { compileNamedFileMapper, namedFile } from './schema/named-files.js';
export { compilePattern } from './schema/pattern.js';
export { compileInputRedactor, compileRedactor, hasSensitiveFields } from './schema/redactor.js';
export { indexSchema } from './schema/references.js';
export { JSON_TYPES } from './schema/schema-faults.js';
export { hasType, mapSubschemas, reachableFrom } from './schema/subschemas.js';
export type { SkillSource, SourceFile } from './source.js';
export { namesIn, parseTemplate, type TemplatePart, templatesOf } from './template.js';
export { reasonOf, shorten } from './messages.js';
