import CircuitBreaker from 'opossum';
import type { Verdict } from '#protocol';
import { RecentCounts } from './recent-counts.js';

/** It opens when more than half of at least ten calls in the last twenty seconds were faults. */
const TRIP = { errorThresholdPercentage: 50, volumeThreshold: 10, rollingCountTimeout: 20_000 };
const SLICES = 10;

type Breaker = CircuitBreaker<[Verdict], void>;

export type Passage =
  | { allowed: true; report(verdict: Verdict | undefined): Promise<void> }
  | { allowed: false; retry_after_ms: number };

/**
 * One version's breaker. Opossum knows only success and failure, and would take a caller's short
 * deadline for one or the other. So it does not wrap the call: it is told afterwards, and only of
 * the calls that say something about the skill. A breaker takes 7 kB and a timer, so there is one
 * only while a fault is recent. Until then, answers are just counted.
 */
export class Circuit {
  private breaker?: Breaker;
  private answers = noAnswers();
  private faultedAt = 0;
  private openedAt = 0;
  private probing = false;

  constructor(
    private readonly resetMs: number,
    private readonly onChange: (isOpen: boolean) => void,
  ) {}

  get isOpen(): boolean {
    return this.breaker?.closed === false;
  }

  /** Retries do not count towards opening it: one bad call is one failure, however often it is tried. */
  enter(isRetry: boolean): Passage {
    const { breaker, answers } = this;
    if (!breaker || breaker.closed) {
      const report = async (verdict?: Verdict): Promise<void> => {
        if (!isRetry && !this.isOpen && answers === this.answers) await this.count(verdict);
      };
      return { allowed: true, report };
    }
    if (breaker.halfOpen && !this.probing) {
      this.probing = true;
      return { allowed: true, report: (verdict) => this.reportProbe(breaker, verdict) };
    }
    const untilProbe = this.openedAt + this.resetMs - Date.now();
    return { allowed: false, retry_after_ms: untilProbe > 0 ? untilProbe : this.resetMs };
  }

  dispose(): void {
    this.dropBreaker();
    this.answers = noAnswers();
  }

  private count(verdict?: Verdict): Promise<void> | undefined {
    if (verdict === 'answered') this.answers.add();
    if (verdict === 'faulty') {
      this.faultedAt = Date.now();
      this.breaker ??= this.createBreaker();
    } else if (this.breaker && Date.now() - this.faultedAt > TRIP.rollingCountTimeout) {
      this.dropBreaker();
    }
    return this.breaker && tell(this.breaker, verdict);
  }

  private async reportProbe(breaker: Breaker, verdict?: Verdict): Promise<void> {
    await tell(breaker, verdict);
    this.probing = false;
    if (!breaker.closed) return;
    // Opossum keeps its counts when it closes, so the very next failure would open it again.
    this.dispose();
    this.onChange(false);
  }

  private createBreaker(): Breaker {
    const options = { ...TRIP, timeout: false as const, resetTimeout: this.resetMs };
    const quiet = { rollingPercentilesEnabled: false, enableSnapshots: false };
    const breaker = new CircuitBreaker(judge, {
      ...options,
      ...quiet,
      rollingCountBuckets: SLICES,
    });
    const answers = this.answers.newestFirst();
    breaker.status.window.forEach((slice, age) => {
      slice.fires = slice.successes = answers[age] ?? 0;
    });
    return breaker.on('open', () => {
      this.openedAt = Date.now();
      this.onChange(true);
    });
  }

  private dropBreaker(): void {
    this.breaker?.shutdown();
    this.breaker = undefined;
  }
}

function noAnswers(): RecentCounts {
  return new RecentCounts(SLICES, TRIP.rollingCountTimeout / SLICES);
}

function judge(verdict: Verdict): Promise<void> {
  return verdict === 'faulty' ? Promise.reject(new Error('faulty')) : Promise.resolve();
}

async function tell(breaker: Breaker, verdict?: Verdict): Promise<void> {
  if (verdict === 'answered' || verdict === 'faulty')
    await breaker.fire(verdict).catch(() => undefined);
}
