import { type CallerCount, latencyBucketEndMs, type SkillHealth } from '#protocol';
import type { Connection } from '../database/schema.js';
import { searchKey } from '../database/search-key.js';
import { sumCounts } from './counts.js';
import { MINUTE, periodSince, slotOf } from './slots.js';

const TOP = 5;

export type Usage = Omit<SkillHealth, 'name' | 'domain' | 'unused'>;

interface Counted {
  count: number;
}

export async function usageOf(database: Connection, skill: string, since: number): Promise<Usage> {
  const period = { skill, ...periodSince(slotOf(since, MINUTE)) };
  const replies = await sumCounts(database, 'reply_counts', period, ['fate', 'outcome', 'bucket']);
  const attempts = await sumCounts(database, 'attempt_counts', period, ['outcome']);
  const lastCall = await lastCallSlot(database, skill);

  const due = replies.filter(({ fate }) => fate !== 'refused');
  const answered = due.filter(({ fate }) => fate !== 'failed');
  const errors = replies.filter(({ outcome }) => outcome !== 'ok');
  return {
    calls: total(replies),
    success_percent: percent(due, ({ fate }) => fate !== 'failed'),
    p95_ms: p95(answered),
    fallback_percent: percent(answered, ({ fate }) => fate === 'degraded'),
    input_violation_percent: percent(replies, ({ outcome }) => outcome === 'INVALID_INPUT'),
    output_violation_percent: percent(attempts, ({ outcome }) => outcome === 'INVALID_OUTPUT'),
    top_errors: ranked(errors, ({ outcome }) => outcome)
      .slice(0, TOP)
      .map(({ outcome, count }) => ({ code: outcome, calls: count })),
    top_callers: (await callersOf(database, skill, since)).slice(0, TOP),
    last_called_at: lastCall === undefined ? undefined : new Date(lastCall).toISOString(),
  };
}

/** The busiest first. */
export async function callersOf(
  database: Connection,
  skill: string,
  since: number,
  versions?: string[],
): Promise<CallerCount[]> {
  const groups = await sumCounts(database, 'caller_counts', { skill, ...periodSince(since) }, [
    'version',
    'caller_id',
    'caller_name',
  ]);
  const keys = versions?.map(searchKey);
  const wanted = groups.filter(({ version }) => keys?.includes(version) ?? true);
  return ranked(wanted, ({ caller_id }) => caller_id).map(({ caller_id, caller_name, count }) => {
    return { caller: { id: caller_id, name: caller_name }, calls: count };
  });
}

export async function lastCallSlot(
  database: Connection,
  skill: string,
): Promise<number | undefined> {
  const latest = await database
    .selectFrom('reply_counts')
    .select('slot')
    .where('skill', '=', skill)
    .where('span', '=', MINUTE)
    .orderBy('slot', 'desc')
    .limit(1)
    .executeTakeFirst();
  return latest?.slot;
}

function total(groups: Counted[]): number {
  return groups.reduce((sum, { count }) => sum + count, 0);
}

function percent<Group extends Counted>(
  groups: Group[],
  counts: (group: Group) => boolean,
): number | undefined {
  if (groups.length === 0) return undefined;
  return Math.round((10_000 * total(groups.filter(counts))) / total(groups)) / 100;
}

function p95(groups: (Counted & { bucket: number })[]): number | undefined {
  let remaining = 0.95 * total(groups);
  const reached = groups
    .toSorted((a, b) => a.bucket - b.bucket)
    .find(({ count }) => (remaining -= count) <= 0);
  return reached && Math.round(latencyBucketEndMs(reached.bucket));
}

/** Groups that share a key are added up, and the largest comes first. */
function ranked<Group extends Counted>(groups: Group[], keyOf: (group: Group) => string): Group[] {
  const sums = new Map<string, Group>();
  for (const group of groups) {
    const earlier = sums.get(keyOf(group))?.count ?? 0;
    sums.set(keyOf(group), { ...group, count: earlier + group.count });
  }
  return [...sums.values()].sort((a, b) => b.count - a.count);
}
