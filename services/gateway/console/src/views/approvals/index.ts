import { Inbox } from 'lucide-react';
import type { View } from '../../shell/view.js';
import { WaitingCount } from './waiting.js';

export const approvals: View = {
  needs: 'approvals.list',
  menu: {
    to: '/approvals',
    label: { en: 'Approvals', zh: '审批' },
    icon: Inbox,
    Extra: WaitingCount,
  },
  routes: [
    {
      path: 'approvals',
      lazy: async () => ({ Component: (await import('./inbox-page.js')).InboxPage }),
    },
    {
      path: 'approvals/:id',
      lazy: async () => ({ Component: (await import('./approval-page.js')).ApprovalPage }),
    },
  ],
};
