import type { CallerCount, SkillHealth } from '#protocol';
import type { Connection } from '../database/schema.js';
import { searchKey } from '../database/search-key.js';
import { sumCounts } from './counts.js';
import { type Counted, figuresOf, percent } from './figures.js';
import { MINUTE, periodSince, slotOf } from './slots.js';

const TOP = 5;

export type Usage = Omit<SkillHealth, 'name' | 'domain' | 'unused'>;

export async function usageOf(database: Connection, skill: string, since: number): Promise<Usage> {
  const period = { skill, ...periodSince(slotOf(since, MINUTE)) };
  const replies = await sumCounts(database, 'reply_counts', period, ['fate', 'outcome', 'bucket']);
  const attempts = await sumCounts(database, 'attempt_counts', period, ['outcome']);
  const lastCall = await lastCallSlot(database, skill);

  const errors = replies.filter(({ outcome }) => outcome !== 'ok');
  return {
    ...figuresOf(replies),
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

/** Groups that share a key are added up, and the largest comes first. */
function ranked<Group extends Counted>(groups: Group[], keyOf: (group: Group) => string): Group[] {
  const sums = new Map<string, Group>();
  for (const group of groups) {
    const earlier = sums.get(keyOf(group))?.count ?? 0;
    sums.set(keyOf(group), { ...group, count: earlier + group.count });
  }
  return [...sums.values()].sort((a, b) => b.count - a.count);
}
