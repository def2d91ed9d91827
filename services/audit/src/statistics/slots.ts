export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;

/**
 * The lengths of the slots in which events are counted, shortest first. Every event is counted in
 * one of each, so that a period of any length is the sum of few rows.
 */
export const SPANS = {
  attempt_counts: [SECOND, MINUTE, HOUR],
  reply_counts: [MINUTE, HOUR],
  caller_counts: [MINUTE, HOUR],
} as const;

export type CountTable = keyof typeof SPANS;

/** In epoch milliseconds, from `since` up to but not including `until`. */
export interface Period {
  since: number;
  until: number;
}

export function slotOf(time: number, span: number): number {
  return Math.floor(time / span) * span;
}

/** A period that takes in the present: it ends where every slot does, well after any clock. */
export function periodSince(since: number): Period {
  return { since, until: slotOf(Date.now(), HOUR) + 2 * HOUR };
}

/** The fewest slots that make up a period, whose ends are rounded down to the shortest span. */
export function cover(period: Period, spans: readonly number[]): (Period & { span: number })[] {
  const [span = 1, longer, ...longest] = spans;
  const since = slotOf(period.since, span);
  const until = slotOf(period.until, span);
  if (since >= until) return [];
  if (longer === undefined) return [{ span, since, until }];

  const middle = { since: Math.ceil(since / longer) * longer, until: slotOf(until, longer) };
  if (middle.since >= middle.until) return [{ span, since, until }];
  return [
    ...cover({ since, until: middle.since }, [span]),
    ...cover(middle, [longer, ...longest]),
    ...cover({ since: middle.until, until }, [span]),
  ];
}
