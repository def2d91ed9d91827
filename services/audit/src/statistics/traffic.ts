import { groupBy } from '#json';
import {
  FAILED_VERDICTS,
  type FleetFigures,
  type Traffic,
  type TrafficPoint,
  UNCOUNTED_VERDICTS,
} from '#protocol';
import type { Connection } from '../database/schema.js';
import { searchKey } from '../database/search-key.js';
import { sumCounts } from './counts.js';
import { figuresOf, quantile, type ReplyGroup, total } from './figures.js';
import { sumByStep, type Timeline, timelineOf } from './series.js';
import { periodSince } from './slots.js';

const CHART_POINTS = 90;
const TREND_POINTS = 30;
/** Fewer, as a canary has few calls to spread over them. */
const VERSION_POINTS = 30;

type Timed = ReplyGroup & { start: number };

/** What a skill's callers got. */
export async function repliesOverTime(
  database: Connection,
  skill: string,
  since: number,
): Promise<Traffic> {
  const timeline = timelineOf('reply_counts', since, Date.now(), CHART_POINTS);
  const wanted = { ...timeline, skills: [skill] };
  return trafficOf(timeline, await sumByStep(database, 'reply_counts', wanted, ['fate', 'bucket']));
}

/** What one version did, whatever a retry or the live version then made of it. */
export async function attemptsOverTime(
  database: Connection,
  skill: string,
  since: number,
  version: string,
): Promise<Traffic> {
  const timeline = timelineOf('attempt_counts', since, Date.now(), VERSION_POINTS);
  const wanted = { ...timeline, skills: [skill] };
  const groups = await sumByStep(database, 'attempt_counts', wanted, [
    'version',
    'verdict',
    'bucket',
  ]);
  const counted = groups
    .filter(
      (group) =>
        group.version === searchKey(version) && !UNCOUNTED_VERDICTS.includes(group.verdict),
    )
    .map(({ verdict, ...group }): Timed => {
      return { ...group, fate: FAILED_VERDICTS.includes(verdict) ? 'failed' : 'answered' };
    });
  return trafficOf(timeline, counted);
}

/** Two queries, however many skills there are. */
export async function figuresOfMany(
  database: Connection,
  skills: string[],
  since: number,
): Promise<(skill: string) => FleetFigures & { trend: number[] }> {
  const timeline = timelineOf('reply_counts', since, Date.now(), TREND_POINTS);
  const period = { skill: skills, ...periodSince(since) };
  const replies = await sumCounts(database, 'reply_counts', period, ['skill', 'fate', 'bucket']);
  const repliesOf = groupBy(replies, ({ skill }) => skill);
  const called = { ...timeline, skills: [...repliesOf.keys()] };
  const steps = await sumByStep(database, 'reply_counts', called, ['skill']);
  const stepsOf = groupBy(steps, ({ skill }) => skill);

  return (skill) => {
    const counts = new Map(stepsOf.get(skill)?.map(({ start, count }) => [start, count]));
    const trend = counts.size === 0 ? [] : timeline.starts.map((start) => counts.get(start) ?? 0);
    return { ...figuresOf(repliesOf.get(skill) ?? []), trend };
  };
}

function trafficOf({ step, starts }: Timeline, groups: Timed[]): Traffic {
  const byStart = groupBy(groups, ({ start }) => start);
  return { step_ms: step, points: starts.map((start) => pointOf(start, byStart.get(start) ?? [])) };
}

function pointOf(start: number, groups: ReplyGroup[]): TrafficPoint {
  const count = (wanted: ReplyGroup['fate']) => total(groups.filter(({ fate }) => fate === wanted));
  const timed = groups.filter(({ fate }) => fate === 'answered' || fate === 'degraded');
  return {
    at: new Date(start).toISOString(),
    answered: count('answered'),
    degraded: count('degraded'),
    refused: count('refused'),
    failed: count('failed'),
    p50_ms: quantile(timed, 0.5),
    p95_ms: quantile(timed, 0.95),
  };
}
