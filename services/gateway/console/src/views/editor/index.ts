import { FilePlus } from 'lucide-react';
import type { View } from '../../shell/view.js';

export const editor: View = {
  needs: 'publish',
  menu: { to: '/editor', label: { en: 'Register', zh: '注册技能' }, icon: FilePlus },
  routes: [
    {
      path: 'editor/:name?',
      lazy: async () => ({ Component: (await import('./editor-page.js')).EditorPage }),
    },
  ],
};
