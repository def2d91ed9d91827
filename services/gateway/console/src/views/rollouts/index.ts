import { GitBranch } from 'lucide-react';
import type { View } from '../../shell/view.js';

export const rollouts: View = {
  needs: 'rollout.status',
  menu: { to: '/rollouts', label: { en: 'Rollouts', zh: '灰度发布' }, icon: GitBranch },
  routes: [
    {
      path: 'rollouts',
      lazy: async () => ({ Component: (await import('./rollouts-page.js')).RolloutsPage }),
    },
  ],
};
