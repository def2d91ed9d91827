export { childOf, copyOf, keysOf, mapChildren, mapValues, stringsIn, valueAt } from './access.js';
export { type BigJson, parseBigJson, stringifyBigJson } from './bigints.js';
export { canonicalJson } from './canonical.js';
export { decodeJson } from './decode.js';
export { diffJson, type JsonDifference } from './diff.js';
export { countEach, groupBy } from './group.js';
export {
  displayText,
  isJsonObject,
  isOfType,
  type Json,
  type JsonObject,
  jsonTypeOf,
} from './json.js';
export { isBeyondSafe, isExactNumber, mayBeRounded, mayHoldLongNumbers } from './numbers.js';
export { MAX_JSON_DEPTH, type NumberReader, type ParsedJson, parseJson } from './parse.js';
export { parsePointer, type Path, pointerTo } from './pointer.js';
