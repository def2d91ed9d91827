import type { View } from '../shell/view.js';
import { fleet } from './fleet/index.js';

/** In the order of the menu. */
export const VIEWS: View[] = [
  // Skills and their traffic.
  fleet,

  // People and their decisions.
];
