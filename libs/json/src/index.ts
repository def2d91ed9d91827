export { canonicalJson } from './canonical.js';
export { isJsonObject, type Json, type JsonObject, pointerTo } from './json.js';
export {
  type InexactNumber,
  isExactNumber,
  MAX_JSON_DEPTH,
  type ParsedJson,
  parseJson,
} from './parse.js';
export { decodeJson } from './decode.js';
