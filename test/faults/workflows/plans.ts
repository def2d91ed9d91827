import fc from 'fast-check';

/** One workflow of the run, and what its caller, its approver and the upstream will do to it. */
export interface Plan {
  id: string;
  /** A job of steps, a pipeline whose caller waits, or a job in code. */
  skill: 'trip' | 'short_trip' | 'coded_trip';
  seats: number;
  approval?: 'grant' | 'deny';
  sleeps?: boolean;
  /** The step that the upstream refuses. */
  failsAt?: string;
  /** The step whose undo the upstream refuses. */
  undoFailsAt?: string;
  cancelAfterMs?: number;
  /** How an operator settles a step of unknown outcome that the upstream never saw. */
  ifLost: 'retry' | 'failed';
}

export function seatsOf({ seats }: Pick<Plan, 'seats'>): string[] {
  return Array.from({ length: seats }, (_, index) => `seats[${index}]`);
}

/** The steps that write, in their order. Those of one stage may run at the same time. */
export function stagesOf(plan: Pick<Plan, 'skill' | 'seats'>): string[][] {
  const seats = seatsOf(plan);
  const oneByOne = seats.map((seat) => [seat]);
  switch (plan.skill) {
    case 'trip':
      return [['flight'], seats, ['hotel'], ['pay']];
    case 'short_trip':
      return [['flight'], ...oneByOne, ['pay']];
    case 'coded_trip':
      return oneByOne;
  }
}

export function plansFor(seed: number, count: number): Plan[] {
  const plan = fc.oneof(
    { weight: 7, arbitrary: job() },
    { weight: 2, arbitrary: pipeline('short_trip') },
    { weight: 1, arbitrary: codeJob() },
  );
  const plans = fc.sample(fc.noBias(plan), { seed, numRuns: count });
  return plans.map((each, index) => ({ ...each, id: `trip${index}` }));
}

type Unnamed = fc.Arbitrary<Omit<Plan, 'id'>>;

function job(): Unnamed {
  const waits = fc.record({
    approval: oneIn(6, fc.constantFrom('grant', 'grant', 'deny')),
    sleeps: oneIn(6, fc.constant(true)),
    cancelAfterMs: oneIn(6, fc.nat(1500)),
  });
  return fc.tuple(pipeline('trip'), waits).map(([steps, more]) => ({ ...steps, ...more }));
}

function pipeline(skill: Plan['skill']): Unnamed {
  return fc.nat(3).chain((seats) => {
    const step = fc.constantFrom(...stagesOf({ skill, seats }).flat());
    return fc.record({
      skill: fc.constant(skill),
      seats: fc.constant(seats),
      failsAt: oneIn(3, step),
      undoFailsAt: oneIn(20, step),
      ifLost: fc.constantFrom('retry', 'failed'),
    });
  });
}

/** Code has no undo, so nothing is planned to make it fail. */
function codeJob(): Unnamed {
  return fc
    .integer({ min: 1, max: 5 })
    .map((seats) => ({ skill: 'coded_trip', seats, ifLost: 'retry' }));
}

function oneIn<Value>(count: number, value: fc.Arbitrary<Value>): fc.Arbitrary<Value | undefined> {
  return fc.oneof(value, { weight: count - 1, arbitrary: fc.constant(undefined) });
}
