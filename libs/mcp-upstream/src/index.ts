export { connect, type Connection, type Fetch, type Tool, type ToolResult } from './connect.js';
export { causesOf, faultOf } from './faults.js';
export { pinOf } from './pin.js';
export {
  type Endpoint,
  fill,
  fillProgram,
  literalCredentialsOf,
  type NamedServer,
  parseServers,
  settingsOf,
} from './servers.js';
