export { type ContractFile, importContracts, isContractCode } from './contract/import-contracts.js';
export { decode, MAX_CONTRACT_BYTES, MAX_OPENAPI_BYTES } from './document.js';
export {
  type Draft,
  type Files,
  type Import,
  ImportError,
  type ImportOptions,
  type NeededConnection,
  type Setting,
  TOKEN_HEADER,
} from './draft.js';
export { importMcp, type McpSource } from './mcp.js';
export { settingName } from './names.js';
export { importOpenApi } from './openapi/import-openapi.js';
export { reimport, type Revision } from './reimport.js';
export { parseFiles } from './skill-text.js';
