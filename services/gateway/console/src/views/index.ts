import type { View } from '../shell/view.js';
import { calls } from './calls/index.js';
import { fleet } from './fleet/index.js';
import { rollouts } from './rollouts/index.js';
import { skill } from './skill/index.js';

/** In the order of the menu. */
export const VIEWS: View[] = [
  // Skills and their traffic.
  fleet,
  skill,
  rollouts,
  calls,

  // People and their decisions.
];
