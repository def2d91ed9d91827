import { QueryClient } from '@tanstack/react-query';
import { ApiError } from './http.js';

export const queries = new QueryClient({
  defaultOptions: {
    // A browser that is offline can still reach a mesh on its own machine.
    queries: {
      networkMode: 'always',
      retry: (failures, error) => failures < 1 && error instanceof ApiError && error.body.retryable,
    },
    // Otherwise a rollback that was asked for offline would happen whenever the network came back.
    mutations: { networkMode: 'always' },
  },
});
