import { sql } from 'kysely';
import { groupBy } from '#json';
import { type CallerCount, isErrorOutcome, type SkillHealth } from '#protocol';
import type { Connection } from '../database/schema.js';
import { searchKey } from '../database/search-key.js';
import { sumCounts } from './counts.js';
import { type Counted, figuresOf, percent } from './figures.js';
import { MINUTE, periodSince, slotOf } from './slots.js';

const TOP = 5;

export type Usage = Omit<SkillHealth, 'name' | 'domain' | 'unused'>;

/** Four queries, however many skills there are. */
export async function usageOfMany(
  database: Connection,
  skills: string[],
  since: number,
): Promise<(skill: string) => Usage> {
  const period = { skill: skills, ...periodSince(slotOf(since, MINUTE)) };
  const [repliesOf, attemptsOf, callsOf] = [
    bySkill(
      await sumCounts(database, 'reply_counts', period, ['skill', 'fate', 'outcome', 'bucket']),
    ),
    bySkill(await sumCounts(database, 'attempt_counts', period, ['skill', 'outcome'])),
    bySkill(
      await sumCounts(database, 'caller_counts', period, ['skill', 'caller_id', 'caller_name']),
    ),
  ];
  const lastCalls = await lastCallSlots(database, skills);

  return (skill) => {
    const replies = repliesOf(skill);
    const errors = replies.filter(({ outcome }) => isErrorOutcome(outcome));
    const lastCall = lastCalls.get(skill);
    return {
      ...figuresOf(replies),
      input_violation_percent: percent(replies, ({ outcome }) => outcome === 'INVALID_INPUT'),
      output_violation_percent: percent(
        attemptsOf(skill),
        ({ outcome }) => outcome === 'INVALID_OUTPUT',
      ),
      top_errors: ranked(errors, ({ outcome }) => outcome)
        .slice(0, TOP)
        .sort((a, b) => Number(a.outcome === 'CIRCUIT_OPEN') - Number(b.outcome === 'CIRCUIT_OPEN'))
        .map(({ outcome, count }) => ({ code: outcome, calls: count })),
      top_callers: busiestFirst(callsOf(skill)).slice(0, TOP),
      last_called_at: lastCall === undefined ? undefined : new Date(lastCall).toISOString(),
    };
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
  return busiestFirst(groups.filter(({ version }) => keys?.includes(version) ?? true));
}

/** The minute of each skill's last call, if it had one. */
export async function lastCallSlots(
  database: Connection,
  skills: string[],
): Promise<Map<string, number | undefined>> {
  if (skills.length === 0) return new Map();
  const { rows } = await sql<{ name: string; slot: number | null }>`
    with wanted (name) as (values ${sql.join(skills.map((skill) => sql`(${skill})`))})
    select name, (select max(slot) from reply_counts where skill = name and span = ${MINUTE}) as slot
    from wanted
  `.execute(database);
  return new Map(rows.map(({ name, slot }) => [name, slot ?? undefined]));
}

function bySkill<Group extends { skill: string }>(groups: Group[]): (skill: string) => Group[] {
  const grouped = groupBy(groups, ({ skill }) => skill);
  return (skill) => grouped.get(skill) ?? [];
}

function busiestFirst(
  groups: (Counted & { caller_id: string; caller_name: string })[],
): CallerCount[] {
  return ranked(groups, ({ caller_id }) => caller_id).map(({ caller_id, caller_name, count }) => {
    return { caller: { id: caller_id, name: caller_name }, calls: count };
  });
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
