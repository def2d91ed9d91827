const MAX_STEPS = 1_000_000;

/** Counts work, not time, so that every machine reaches the same verdict. */
export class Budget {
  private steps = 0;

  spend(steps: number): void {
    this.steps += steps;
    if (this.steps > MAX_STEPS) throw new RangeError('The comparison takes too many steps.');
  }
}
