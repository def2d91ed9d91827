export { spawnTethered } from './tether.js';
