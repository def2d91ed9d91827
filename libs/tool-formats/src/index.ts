export {
  agentSkillFolders,
  agentSkillMarkdown,
  agentSkillName,
  supportingFiles,
} from './agent-skill.js';
export { JOB_TOOLS } from './job-tools.js';
export { openApiDocument } from './openapi.js';
export { isWrapped, outputSchemaOf, parametersOf, WRAPPER } from './parameters.js';
export { CONDUCT, promptIndex } from './prompt.js';
export { shapeOf } from './shape.js';
export {
  deprecationNotice,
  skillNameOfGeminiTool,
  toolDefinition,
  toolDescription,
  toolLimitWarning,
  type ToolSource,
} from './tools.js';
