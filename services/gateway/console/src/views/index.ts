import type { View } from '../shell/view.js';
import { approvals } from './approvals/index.js';
import { calls } from './calls/index.js';
import { changes } from './changes/index.js';
import { editor } from './editor/index.js';
import { fleet } from './fleet/index.js';
import { keys } from './keys/index.js';
import { reviews } from './reviews/index.js';
import { rollouts } from './rollouts/index.js';
import { search } from './search/index.js';
import { skill } from './skill/index.js';

/** In the order of the menu. */
export const VIEWS: View[] = [
  // Skills and their traffic.
  fleet,
  skill,
  rollouts,
  calls,

  // People and their decisions.
  approvals,
  reviews,
  editor,
  search,
  keys,
  changes,
];
