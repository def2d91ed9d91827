import CircuitBreaker from 'opossum';
import type { Verdict } from '#protocol';

/** It opens when more than half of at least ten calls in the last twenty seconds were faults. */
const TRIP = { errorThresholdPercentage: 50, volumeThreshold: 10, rollingCountTimeout: 20_000 };

export type Passage =
  | { allowed: true; report(verdict: Verdict | undefined): Promise<void> }
  | { allowed: false; retry_after_ms: number };

/**
 * One version's breaker. Opossum knows only success and failure, and would take a caller's short
 * deadline for one or the other. So it does not wrap the call: it is told afterwards, and only of
 * the calls that say something about the skill.
 */
export class Circuit {
  private breaker: CircuitBreaker<[Verdict], void>;
  private openedAt = 0;
  private probing = false;

  constructor(
    private readonly resetMs: number,
    private readonly onChange: (isOpen: boolean) => void,
  ) {
    this.breaker = this.createBreaker();
  }

  get isOpen(): boolean {
    return !this.breaker.closed;
  }

  /** Retries do not count towards opening it: one bad call is one failure, however often it is tried. */
  enter(isRetry: boolean): Passage {
    const { breaker } = this;
    if (breaker.closed) {
      const report = async (verdict?: Verdict): Promise<void> => {
        if (!isRetry && breaker.closed) await tell(breaker, verdict);
      };
      return { allowed: true, report };
    }
    if (breaker.halfOpen && !this.probing) {
      this.probing = true;
      return { allowed: true, report: (verdict) => this.reportProbe(verdict) };
    }
    const untilProbe = this.openedAt + this.resetMs - Date.now();
    return { allowed: false, retry_after_ms: untilProbe > 0 ? untilProbe : this.resetMs };
  }

  dispose(): void {
    this.breaker.shutdown();
  }

  private async reportProbe(verdict?: Verdict): Promise<void> {
    await tell(this.breaker, verdict);
    this.probing = false;
    if (!this.breaker.closed) return;
    // Opossum keeps its counts when it closes, so the very next failure would open it again.
    this.breaker.shutdown();
    this.breaker = this.createBreaker();
    this.onChange(false);
  }

  private createBreaker(): CircuitBreaker<[Verdict], void> {
    const options = { ...TRIP, timeout: false as const, resetTimeout: this.resetMs };
    const quiet = { rollingPercentilesEnabled: false, enableSnapshots: false };
    return new CircuitBreaker(judge, { ...options, ...quiet }).on('open', () => {
      this.openedAt = Date.now();
      this.onChange(true);
    });
  }
}

function judge(verdict: Verdict): Promise<void> {
  return verdict === 'faulty' ? Promise.reject(new Error('faulty')) : Promise.resolve();
}

async function tell(breaker: CircuitBreaker<[Verdict], void>, verdict?: Verdict): Promise<void> {
  if (verdict === 'answered' || verdict === 'faulty')
    await breaker.fire(verdict).catch(() => undefined);
}
