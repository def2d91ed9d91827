export { Acknowledgements, type Answer, type Delivery } from './acknowledgements.js';
export { onCatalogChange } from './catalog-changes.js';
export { parseMessage, withExactArguments } from './exact-arguments.js';
export { answerPlainCall, meshErrorIn, type PlainCall, plainCallIn } from './plain-call.js';
export { createSkillServer } from './server.js';
export type { Serving } from './serving.js';
export { SharedToolboxes } from './shared-toolboxes.js';
