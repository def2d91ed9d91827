export {
  connect,
  type Connection,
  type Server,
  type Fetch,
  type Tool,
  type ToolResult,
} from './connect.js';
export { causesOf, faultOf, isUnauthorized, isTemporary } from './faults.js';
export { keepDigits } from './normalize.js';
export { pinOf } from './pin.js';
export { environmentOf, spawnUnconfined } from './program.js';
export {
  type Address,
  type Endpoint,
  fill,
  fillProgram,
  literalCredentialsOf,
  type NamedServer,
  parseServers,
  type Program,
  settingsOf,
} from './servers.js';
export type { TaskState } from './tasks.js';
