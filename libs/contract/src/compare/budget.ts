/** A step is about a microsecond of work. */
const MAX_STEPS = 1_000_000;

export const CHARACTERS_PER_STEP = 20;
export const STEPS_TO_COMPILE = { schema: 600, node: 60 };

/** The pattern engine refuses more, in one count or in nested ones. */
const MAX_REPETITIONS = 1000;

/** Counts work, not time, so that every machine reaches the same verdict. */
export class Budget {
  private steps = 0;

  spend(steps: number): void {
    this.steps += steps;
    if (this.steps > MAX_STEPS) throw new RangeError('The comparison takes too many steps.');
  }
}

/** An upper bound on a pattern's size with its counts written out, which each character may cost. */
export function patternSize(source: string): number {
  const counts = [...source.matchAll(/(\d{1,4}),?\}/g)].map(([, count]) =>
    Math.max(1, Number(count)),
  );
  const repetitions = counts.reduce((product, count) => product * count, 1);
  return source.length * Math.min(repetitions, MAX_REPETITIONS);
}
