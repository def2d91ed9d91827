import { KeyRound } from 'lucide-react';
import type { View } from '../../shell/view.js';

export const keys: View = {
  needs: 'keys.list',
  menu: { to: '/keys', label: { en: 'Keys', zh: '密钥' }, icon: KeyRound },
  routes: [
    { path: 'keys', lazy: async () => ({ Component: (await import('./keys-page.js')).KeysPage }) },
  ],
};
