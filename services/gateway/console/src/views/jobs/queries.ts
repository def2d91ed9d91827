import type { UseQueryResult } from '@tanstack/react-query';
import { hasEnded, type Job, type JobList } from '#protocol';
import { FOLLOW_MS } from '../../api/follow.js';
import { useOperation } from '../../api/operations.js';
import { may, useKey } from '../../api/session.js';

/** Follows a job until it has ended. */
export function useJob(id: string): UseQueryResult<Job> {
  const everyMs = (job?: Job) => (job && hasEnded(job) ? false : FOLLOW_MS);
  return useOperation('jobs.get', { id }, { everyMs });
}

export function useJobsToSettle(): UseQueryResult<JobList> {
  const enabled = may(useKey(), 'jobs.settle');
  return useOperation('jobs.list', { needs_settling: true }, { enabled });
}
