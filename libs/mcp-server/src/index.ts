export { onCatalogChange } from './catalog-changes.js';
export { createSkillServer, type SkillServerOptions } from './server.js';
