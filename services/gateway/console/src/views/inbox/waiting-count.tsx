import type { ReactNode } from 'react';
import { Badge } from '../../ui/index.js';
import { useWaitingDecisions } from '../approvals/waiting.js';
import { useJobsToSettle } from '../jobs/queries.js';

/** It is always in the menu, so its polls keep every page of approvals current. */
export function WaitingCount(): ReactNode {
  const count = useWaitingDecisions() + (useJobsToSettle().data?.jobs.length ?? 0);
  return count > 0 && <Badge tone="warn">{count}</Badge>;
}
