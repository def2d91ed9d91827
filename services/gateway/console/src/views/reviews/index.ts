import type { View } from '../../shell/view.js';

export const reviews: View = {
  needs: 'reviews.get',
  routes: [
    {
      path: 'approvals/reviews/:id',
      lazy: async () => ({ Component: (await import('./review-page.js')).ReviewPage }),
    },
  ],
};
