import type { View } from '../../shell/view.js';

export const skill: View = {
  needs: 'inspect',
  routes: [
    {
      path: 'skills/:name',
      lazy: async () => ({ Component: (await import('./skill-page.js')).SkillPage }),
      children: [
        {
          index: true,
          lazy: async () => ({ Component: (await import('./overview.js')).Overview }),
        },
        {
          path: 'contract',
          lazy: async () => ({ Component: (await import('./contract.js')).ContractTab }),
        },
        {
          path: 'versions',
          lazy: async () => ({ Component: (await import('./versions.js')).Versions }),
        },
        {
          path: 'release',
          lazy: async () => ({ Component: (await import('../rollouts/release.js')).Release }),
        },
        {
          path: 'try',
          lazy: async () => ({ Component: (await import('../try/try-it.js')).TryIt }),
        },
      ],
    },
  ],
};
