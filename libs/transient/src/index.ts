export { TransientMap } from './transient-map.js';
export { TransientSet } from './transient-set.js';
