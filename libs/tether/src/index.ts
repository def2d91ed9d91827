export { spawnTethered, type TetherOptions } from './tether.js';
