import { Search } from 'lucide-react';
import type { View } from '../../shell/view.js';

export const search: View = {
  needs: 'search',
  menu: { to: '/search', label: { en: 'Search', zh: '搜索' }, icon: Search },
  routes: [
    {
      path: 'search',
      lazy: async () => ({ Component: (await import('./search-page.js')).SearchPage }),
    },
  ],
};
