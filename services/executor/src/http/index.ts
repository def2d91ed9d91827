export type { Provenance } from './destinations.js';
export { HttpRunner } from './http-runner.js';
export { HttpModule } from './http.module.js';
