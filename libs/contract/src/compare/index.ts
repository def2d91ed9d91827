export { type Change, isBreaking } from './change.js';
export { compareContracts } from './contracts.js';
