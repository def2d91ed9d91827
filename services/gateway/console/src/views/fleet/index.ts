import { LayoutGrid } from 'lucide-react';
import type { View } from '../../shell/view.js';

export const fleet: View = {
  needs: 'list',
  menu: { to: '/skills', label: { en: 'Skills', zh: '技能' }, icon: LayoutGrid },
  routes: [
    {
      path: 'skills',
      lazy: async () => ({ Component: (await import('./fleet-page.js')).FleetPage }),
    },
  ],
};
