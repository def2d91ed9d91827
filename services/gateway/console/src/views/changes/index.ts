import { History } from 'lucide-react';
import type { View } from '../../shell/view.js';

export const changes: View = {
  needs: 'audit.query',
  menu: { to: '/changes', label: { en: 'Changes', zh: '变更记录' }, icon: History },
  routes: [
    {
      path: 'changes',
      lazy: async () => ({ Component: (await import('./changes-page.js')).ChangesPage }),
    },
  ],
};
