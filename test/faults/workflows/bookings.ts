import type { Plan } from './plans.js';

/** A step or an undo that took effect. */
export interface Booking {
  workflow: string;
  step: string;
  action: 'do' | 'undo';
  /** What a step was answered with, or what its undo named. */
  receipt: string;
  /** By `performance.now`. */
  at: number;
  /** Its answer was garbage, so the mesh may not know that it took effect. */
  wasGarbled?: boolean;
}

/**
 * The part of the upstream that workflows write to. A `keyed` route applies an idempotency key once,
 * as its skill's `idempotent: true` promises. An `unkeyed` one applies whatever reaches it.
 */
export class Bookings {
  readonly ledger: Booking[] = [];
  private readonly byKey = new Map<string, Booking>();
  private readonly plans: Map<string, Plan>;

  constructor(plans: Plan[]) {
    this.plans = new Map(plans.map((plan) => [plan.id, plan]));
  }

  /** `path` is `action/keyed/workflow/step`, and for an undo its receipt. Undefined means refused. */
  apply(path: string[], idempotencyKey: string): Booking | undefined {
    const [verb, keyed, workflow = '', step = '', receipt = `r${this.ledger.length}`] = path;
    const action = verb as Booking['action'];
    const plan = this.plans.get(workflow);
    if (step === (action === 'do' ? plan?.failsAt : plan?.undoFailsAt)) return undefined;

    let booking = this.byKey.get(idempotencyKey);
    if (!booking) {
      booking = { workflow, step, action, receipt, at: performance.now() };
      this.ledger.push(booking);
      if (keyed === 'keyed') this.byKey.set(idempotencyKey, booking);
    }
    return booking;
  }
}
