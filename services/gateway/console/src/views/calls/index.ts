import { Activity } from 'lucide-react';
import type { View } from '../../shell/view.js';

export const calls: View = {
  needs: 'audit.query',
  menu: { to: '/calls', label: { en: 'Calls', zh: '调用' }, icon: Activity },
  routes: [
    {
      path: 'calls',
      lazy: async () => ({ Component: (await import('./calls-page.js')).CallsPage }),
    },
    {
      path: 'calls/:id',
      lazy: async () => ({ Component: (await import('./call-page.js')).CallPage }),
    },
  ],
};
